package prflow

import "docket/domain"

var advice = domain.Advice{
	"offer":          "/pr-flow off ends it.",
	"not-granted":    "/pr-flow off ends it.",
	"order-outdated": "/pr-flow merge asks again.",
	"no-grant":       "The user can start it with /pr-flow on.",
}
