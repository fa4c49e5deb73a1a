package shim_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/cmd/internal/shim"
)

// gitsVariables returns those of the environment that git or a shell reads.
func gitsVariables() []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return !strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "PATH=") && !strings.HasPrefix(pair, "BASH_ENV=")
	})))
}

func TestLeavingGivesTheUserTheirOwnVariablesBack(t *testing.T) {
	original := os.Environ()
	replace := func(env []string) {
		os.Clearenv()
		for _, pair := range env {
			name, value, _ := strings.Cut(pair, "=")
			_ = os.Setenv(name, value)
		}
	}
	defer replace(original)
	rapid.Check(t, func(t *rapid.T) {
		env := []string{"PATH=/usr/bin:/bin"}
		values := rapid.SliceOfN(rapid.StringMatching(`[a-z $'"=]{0,6}`), 0, 12).Draw(t, "settings")
		for i, value := range values {
			n := strconv.Itoa(i)
			env = append(env, "GIT_CONFIG_KEY_"+n+"=user.key"+n, "GIT_CONFIG_VALUE_"+n+"="+value, "GIT_CONFIG_COUNT="+strconv.Itoa(i+1))
		}
		env = append(env, rapid.SliceOf(rapid.SampledFrom([]string{"GIT_EDITOR=code -w", "GIT_SEQUENCE_EDITOR=tool", "BASH_ENV=/mine"})).Draw(t, "others")...)
		replace(env)
		want := gitsVariables()

		session := shim.Session{Folders: []string{"/it's here/" + shim.FolderPrefix + "1"}, Env: shim.UsersVariables(os.Getenv)}
		for name, value := range session.Enter(os.Getenv) {
			_ = os.Setenv(name, strings.Replace(value, "$"+name, os.Getenv(name), 1))
		}
		shim.Leave()
		if diff := cmp.Diff(want, gitsVariables()); diff != "" {
			t.Error(diff)
		}
	})
}
