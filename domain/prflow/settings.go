package prflow

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
)

// The names of the settings, as flags.
const (
	ReviewMinutes   = "review-minutes"
	MergeMethod     = "merge-method"
	WaitForChecks   = "wait-for-checks"
	AutoMerge       = "auto-merge"
	RequireApproval = "require-approval"
	Unattended      = "unattended"
)

const maxReviewMinutes = 7 * 24 * 60

// Settings is how a flow runs.
type Settings struct {
	ReviewMinutes   float64            `json:"reviewMinutes"`
	MergeMethod     change.MergeMethod `json:"mergeMethod"`
	WaitForChecks   bool               `json:"waitForChecks"`
	AutoMerge       bool               `json:"autoMerge"`
	RequireApproval bool               `json:"requireApproval,omitempty"`
	// Unattended lets docket serve run the gate and merge while no session has the flow open.
	Unattended bool `json:"unattended,omitempty"`
	// HoldLabels hold the merge, beside the usual ones.
	HoldLabels []string `json:"holdLabels,omitempty" log:"name"`
	// Reviewers are asked once the request is ready. A team is "organization/team".
	Reviewers []string `json:"reviewers,omitempty" log:"name"`
	// Bots are the logins whose reviews count without write access.
	Bots []string `json:"bots,omitempty" log:"name"`
}

// Defaults returns the settings of a user who has chosen none.
func Defaults() Settings {
	return Settings{ReviewMinutes: 30, MergeMethod: change.MethodSquash, WaitForChecks: true, AutoMerge: true}
}

// Window returns the length of the review window.
func (s Settings) Window() time.Duration {
	return time.Duration(s.ReviewMinutes * float64(time.Minute))
}

// HeldBy returns the settings with all that holds a merge in others too.
func (s Settings) HeldBy(others Settings) Settings {
	s.AutoMerge, s.RequireApproval = s.AutoMerge && others.AutoMerge, s.RequireApproval || others.RequireApproval
	for _, label := range others.HoldLabels {
		if !slices.Contains(s.HoldLabels, label) {
			s.HoldLabels = append(slices.Clip(s.HoldLabels), label)
		}
	}
	return s
}

// SameNames reports whether both list the same bots, labels and reviewers.
func (s Settings) SameNames(other Settings) bool {
	same := func(a, b []string) bool { return slices.Equal(sorted(a), sorted(b)) }
	return same(s.Bots, other.Bots) && same(s.HoldLabels, other.HoldLabels) && same(s.Reviewers, other.Reviewers)
}

// Set changes the named setting to a value as people type it.
func (s *Settings) Set(name, value string) (err error) {
	switch name {
	case ReviewMinutes:
		s.ReviewMinutes, err = parseMinutes(value)
	case MergeMethod:
		s.MergeMethod, err = parseMethod(value)
	case WaitForChecks:
		s.WaitForChecks, err = ParseSwitch(name, value)
	case AutoMerge:
		s.AutoMerge, err = ParseSwitch(name, value)
	case RequireApproval:
		s.RequireApproval, err = ParseSwitch(name, value)
	case Unattended:
		s.Unattended, err = ParseSwitch(name, value)
	default:
		err = domain.Refuse("bad-setting", "There is no setting %q. The settings are enabled, bots, holdLabels, reviewers, %s, %s, %s, %s, %s and %s.",
			name, ReviewMinutes, MergeMethod, WaitForChecks, AutoMerge, RequireApproval, Unattended)
	}
	return err
}

// ParseSwitch reads the value of a setting that is on or off.
func ParseSwitch(name, value string) (bool, error) {
	switch plain(value) {
	case "on", "true", "yes", "1":
		return true, nil
	case "off", "false", "no", "0":
		return false, nil
	}
	return false, badValue(name, value, "on or off")
}

func parseMinutes(value string) (float64, error) {
	minutes, err := strconv.ParseFloat(plain(value), 64)
	if err == nil && minutes >= 0 && minutes <= maxReviewMinutes {
		return minutes, nil
	}
	return 0, badValue(ReviewMinutes, value, "a number from 0 to 10080, which is a week")
}

func parseMethod(value string) (change.MergeMethod, error) {
	method := change.MergeMethod(plain(value))
	if !slices.Contains([]change.MergeMethod{change.MethodSquash, change.MethodMerge, change.MethodRebase}, method) {
		return "", badValue(MergeMethod, value, "squash, merge or rebase")
	}
	return method, nil
}

func badValue(name, value, wanted string) error {
	return domain.Refuse("bad-setting", "%s is %q. Give %s.", name, value, wanted)
}

func plain(value string) string { return strings.ToLower(strings.TrimSpace(value)) }

func (s Settings) lists(bot change.User) bool {
	return slices.ContainsFunc(s.Bots, func(login string) bool {
		return strings.TrimPrefix(plain(login), "@") == plain(bot.Login)
	})
}
