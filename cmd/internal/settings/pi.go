package settings

import "path/filepath"

// UserSettings is the user's Pi settings file.
func (p Paths) UserSettings() string { return filepath.Join(p.Agent, "settings.json") }

// ProjectSettings is the Pi settings file of the project in dir.
func ProjectSettings(dir string) string { return filepath.Join(dir, ".pi", "settings.json") }

// PiSettings reads Pi's settings afresh, the user's first and then those of the
// project in dir if it is trusted. A file that cannot be read is left out and
// reported among the problems.
func (p Paths) PiSettings(dir string, trusted bool) (files []File, problems []error) {
	paths := []string{p.UserSettings()}
	if trusted {
		paths = append(paths, ProjectSettings(dir))
	}
	for _, path := range paths {
		if file, err := ReadJSON(path); err != nil {
			problems = append(problems, err)
		} else {
			files = append(files, file)
		}
	}
	return files, problems
}
