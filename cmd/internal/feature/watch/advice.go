package watch

import "docket/domain"

var advice = domain.Advice{
	"paused": "Log in, then run /watch-merge with that link.",
	"bad-words": `Use one of:
  /watch-merge LINK
  /watch-merge          (the current branch's request)
  /watch-merge github HOST OWNER/REPO NUMBER
  /watch-merge gerrit HOST PROJECT NUMBER
  /watch-merge status
  /watch-merge cancel [LINK]`,
}
