package herald

import "docket/domain"

var advice = domain.Advice{
	"no-run":      "Only the user can start one, with /herald.",
	"wrong-mode":  "The user can start /herald commit or /herald request afterwards.",
	"wrong-stage": "Then tell the user to type /herald request.",
}
