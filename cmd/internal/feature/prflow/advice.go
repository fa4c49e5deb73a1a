package prflow

import "docket/domain"

var advice = domain.Advice{
	"offer":          "/pr-flow off ends it.",
	"not-granted":    "/pr-flow off ends it.",
	"order-outdated": "/pr-flow merge asks again.",
	"fix-overlaps":   "Take the fix back, publish your other work, run git switch to that request's branch and make the fix there.",
	"no-grant":       "The user can start it with /pr-flow on.",
}
