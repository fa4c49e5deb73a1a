package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"docket/cmd/internal/testkit"
	"docket/eventstore"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

// TestScripts runs the stories in testdata/scripts against the built command.
func TestScripts(t *testing.T) {
	environment, path := gittest.Env(t), filepath.Dir(testkit.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(testkit.Root(), "testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			for _, pair := range environment {
				if strings.HasPrefix(pair, "GIT_") {
					env.Vars = append(env.Vars, pair)
				}
			}
			env.Vars = append(env.Vars, "PATH="+path, "TZ=UTC", "DOCKET_HOME="+filepath.Join(env.WorkDir, "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// docket STATUS ARGS... runs the command and expects that exit status.
			"docket": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if exit, ok := ts.Exec("docket", args[1:]...).(interface{ ExitCode() int }); ok {
					status = exit.ExitCode()
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("the exit status is %d", status)
				}
			},
			// load NAME [FOLDER] adds a recorded log, as if it had happened in that folder.
			"load": onLog(func(ts *testscript.TestScript, store *eventstore.Store, args []string) {
				records := logtest.Recording(args[0])
				for i := range records {
					records[i].Repo = ""
					if len(args) > 1 {
						records[i].Repo = ts.MkAbs(args[1])
					}
				}
				logtest.Add(store, records...)
			}),
			"tamper": onLog(func(_ *testscript.TestScript, store *eventstore.Store, args []string) { logtest.Tamper(store, args[0]) }),
		},
	})
}

func onLog(change func(*testscript.TestScript, *eventstore.Store, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		store, err := eventstore.Open(context.Background(), filepath.Join(ts.Getenv("DOCKET_HOME"), "docket.db"))
		ts.Check(err)
		defer store.Close()
		change(ts, store, args)
	}
}
