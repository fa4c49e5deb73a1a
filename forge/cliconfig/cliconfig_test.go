package cliconfig_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/forge/cliconfig"
	"docket/forge/local/gittest"
)

// Each file holds its own path, so that what glab prints says which one it read.
func TestGlabsFilesAreTheOnesThatGlabReads(t *testing.T) {
	gittest.Need(t, "glab")
	const usual, xdg, system = ".config/glab-cli/", "xdg/glab-cli/", "system/glab-cli/"
	for name, test := range map[string]struct {
		variable, folder string
		files            []string
	}{
		"a config in both places": {"XDG_CONFIG_HOME", "xdg", []string{usual + "config.yml", usual + "aliases.yml", xdg + "config.yml", xdg + "aliases.yml"}},
		"only aliases left over":  {"XDG_CONFIG_HOME", "xdg", []string{usual + "aliases.yml", xdg + "config.yml", xdg + "aliases.yml"}},
		"a folder that is named":  {"GLAB_CONFIG_DIR", xdg, []string{usual + "config.yml", usual + "aliases.yml", xdg + "config.yml", xdg + "aliases.yml"}},
		"the system's config":     {"XDG_CONFIG_DIRS", "system", []string{system + "config.yml", system + "aliases.yml", xdg + "aliases.yml"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			for _, file := range test.files {
				writeOwnPath(t, filepath.Join(home, file))
			}
			variables := map[string]string{
				"HOME": home, "XDG_CONFIG_HOME": filepath.Join(home, "xdg"), test.variable: filepath.Join(home, test.folder),
				"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false",
			}
			env := cliconfig.Env(func(name string) string { return variables[name] })
			for command, want := range map[string]string{"config get editor": env.GlabConfig(), "alias list": env.GlabAliases()} {
				glab := exec.CommandContext(t.Context(), "glab", strings.Fields(command)...)
				glab.Dir = home
				for name, value := range variables {
					glab.Env = append(glab.Env, name+"="+value)
				}
				if out, err := glab.CombinedOutput(); want == "" || !strings.Contains(string(out), want) {
					t.Errorf("glab %s did not read %q (%v):\n%s", command, want, err, out)
				}
			}
		})
	}
}

func writeOwnPath(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("editor: "+path+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestARelativeFolderIsNeverUsed(t *testing.T) {
	env := cliconfig.Env(func(string) string { return "." })
	if found := env.Gh("hosts.yml") + env.GlabConfig() + env.GlabAliases(); found != "" {
		t.Errorf("found %q", found)
	}
}
