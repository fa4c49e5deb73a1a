package step

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/domain"
)

// The sizes from which a file is flagged.
const (
	LargeBinary = 1 << 20
	largeFile   = 10 << 20
)

// Flag returns why a person should look twice before committing the file, or
// "" if there is no reason. Deleting a file is never flagged.
func (f File) Flag() string {
	switch {
	case f.Status == "D":
		return ""
	case f.SecretLine > 0:
		return fmt.Sprintf("looks like a secret (line %d)", f.SecretLine)
	case LooksSecret(f.Path):
		return "looks like a secret"
	case f.Status != "M" && (namedAsBuilt(f.Path) || !f.Source && LooksBuilt(f.Path)):
		return "looks like build output"
	case f.Binary && f.Size >= LargeBinary:
		return "large binary"
	case f.Size >= largeFile:
		return "large file"
	case f.Unread:
		return "not searched for secrets"
	}
	return ""
}

// NeedsSearch reports whether the lines that the change adds are searched for
// secrets. They are not in a new file that is flagged anyway, or a large binary.
func (f File) NeedsSearch() bool {
	return f.Status != "D" && (f.Status != "A" || f.Flag() == "") && (!f.Binary || f.Size < LargeBinary)
}

// MayLeak reports whether the lines that the change adds hold a secret, or may.
func (f File) MayLeak() bool { return f.SecretLine > 0 || f.Unread }

// LooksSecret reports whether files of this name usually hold credentials.
func LooksSecret(p domain.Path) bool {
	name := strings.ToLower("/" + string(p))
	if named(name, "*.example", "*.sample", "*.template", "*.dist", "*.pub") {
		return false
	}
	return strings.HasSuffix(name, "/.docker/config.json") || strings.HasSuffix(name, "/.kube/config") || named(name,
		".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", "credentials", "credentials.json", "kubeconfig", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
		"secret.json", "secret.y*ml", "secrets.json", "secrets.y*ml", "secrets.toml", "client_secret*.json", "service?account*.json",
		"*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.tfstate", "*.tfstate.backup")
}

// LooksBuilt reports whether files of this name are usually made by a tool.
func LooksBuilt(p domain.Path) bool { return len(ToolFolders(p)) > 0 || namedAsBuilt(p) }

// ToolFolders returns the folders around a file that have a name which tools give theirs.
func ToolFolders(p domain.Path) (found []domain.Path) {
	names := []string{
		"node_modules", "dist", "build", "target", "coverage", "__pycache__",
		".venv", ".next", ".gradle", ".terraform", ".pytest_cache", ".mypy_cache",
	}
	for folder := path.Dir(string(p)); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if slices.Contains(names, strings.ToLower(path.Base(folder))) {
			found = append(found, domain.Path(folder))
		}
	}
	return found
}

func namedAsBuilt(p domain.Path) bool {
	return named(strings.ToLower(string(p)),
		"*.o", "*.a", "*.so", "*.dylib", "*.dll", "*.exe", "*.class", "*.pyc", "*.log", "*.out",
		"*.min.js", "*.min.css", "*.js.map", "*.css.map", ".ds_store")
}

func named(file string, patterns ...string) bool {
	base := path.Base(file)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, base) // The patterns are constants.
		return matched
	})
}
