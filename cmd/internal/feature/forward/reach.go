package forward

import (
	"cmp"
	"strings"

	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/notice"
	"docket/domain/policy"
	"docket/forge/local/locate"
)

// reach returns the working trees and the projects that an event of a command or of
// a step is about. They are not known if the command chose one only as it ran.
func reach(event domain.Event, own string) (folders []string, projects []project, known bool) {
	switch event := event.(type) {
	case guard.Asked:
		return commandReach(event.Subject, own)
	case guard.Passed:
		return commandReach(event.Subject, own)
	case guard.Blocked:
		return commandReach(event.Subject, own)
	case guard.Finished:
		for _, merged := range event.Merged {
			projects = append(projects, projectAt(merged.Request.Ref.Host, merged.Request.Ref.Project))
		}
	case journal.Stepped:
		folders = event.Others
	}
	return folders, projects, event != nil
}

func commandReach(command guard.Subject, own string) (folders []string, _ []project, known bool) {
	for _, act := range command.Acts {
		if act.Top == "" && act.Dir == "" || aimsUnseen(act) {
			return nil, nil, false
		}
		folders = append(folders, cmp.Or(act.Top, topOf(act.Dir, own)))
	}
	return folders, namedBy(command), true
}

// unseen begins an argument that is decided as the command runs.
const unseen = "…"

// aimsUnseen reports whether another program than git has such an operand, which may be any link or folder.
func aimsUnseen(act policy.Act) bool {
	if argv.At(act.Args, 0) == "git" {
		return false
	}
	for i, arg := range act.Args {
		if strings.HasPrefix(arg, unseen) && !strings.HasPrefix(argv.At(act.Args, i-1), "-") {
			return true
		}
	}
	return strings.HasPrefix(act.Request, unseen) || strings.HasPrefix(act.Repository, unseen)
}

// topOf places an act whose working tree was not recorded, or was yet to be made.
func topOf(dir, own string) string {
	tree, _ := locate.Around(dir)
	if home := (notice.Place{Repo: own}); home.Holds(dir) && (tree.Top == "" || !home.Holds(tree.Top)) {
		return own
	}
	return cmp.Or(tree.Top, dir)
}
