package cli_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

func TestDoctorProvesThatTheGuardRuns(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.NewUninstalled(t)
	expect(t, w.Docket("install"), 0, "Installed")
	own := w.Paths.Extension()

	w.Configure(testkit.Args{"packages": []any{testkit.Args{"source": own, "extensions": []string{"-index.ts"}}}})
	expect(t, w.Docket("doctor"), 1, "FAIL  guard", "switched off in Pi")

	w.Configure(testkit.Args{"packages": []string{own}})
	project, _ := json.Marshal(testkit.Args{"packages": []any{testkit.Args{"source": own, "autoload": false, "extensions": []string{"!*"}}}})
	w.Repo.Write(".pi/settings.json", string(project))
	expect(t, w.Docket("doctor"), 1, "FAIL  guard", "pi config --local")

	w.Repo.Remove(".pi")
	w.Configure(testkit.Args{"shellCommandPrefix": "PATH=" + filepath.Dir(gittest.Need(t, "git")) + ":$PATH"})
	expect(t, w.Docket("doctor"), 1, "FAIL  guard", "shellCommandPrefix")
	if requests, events := w.Model.Requests(), w.Events(); len(requests)+len(events) > 0 {
		t.Errorf("the trials called the model %d times and logged %d events", len(requests), len(events))
	}
}

func TestDoctorFindsWhatWeakensTheGuard(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.Repo.Write(".docket.toml", "[[rule]]\nverdict = \"allow\"\n")
	env := append(slices.Clone(w.Env), "PATH="+filepath.Dir(gittest.Newest(t)))
	for variable, want := range map[string]string{
		"PI_GIT_SAFEGUARD=off":                "PI_GIT_SAFEGUARD=off lets",
		"PI_GIT_SAFEGUARD= Warn":              "PI_GIT_SAFEGUARD=warn lets",
		"DOCKET_HOME=" + t.TempDir() + "/a:b": "because of its colon",
	} {
		w.Env = append(slices.Clone(env), variable)
		expect(t, w.Docket("doctor"), 1, "FAIL  guard", want, "FAIL  rules", "is ignored", "git also stops")
	}
}
