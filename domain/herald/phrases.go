package herald

import "docket/domain/phrase"

// The tables hold only what cannot be meant as approval, and leave everything
// else to the model. To teach the rule a phrase, add it here and add a reply
// with it to the test.

// A plain yes is one or more of plainYes, with any courtesy around them.
var (
	plainYes = phrase.List(`yes, y, yep, yup, yeah, ok, okay, sure, sure thing, lgtm, go ahead, go for it, do it, proceed,
		approve, approved, looks good, looks good to me, sounds good, +1`)
	courtesy = phrase.List(`please, pls, thanks, thank you, thx`)
)

// sequel names what follows a commit.
var sequel = phrase.List(`push, pushed, pushing, publish, pr, mr, pull request, merge request, ship, deploy, then, afterwards, after that`)

// offer is how a model asks without a question mark.
var offer = phrase.List(`let me know, if you want, if you like, if you'd like, if you prefer, want me to, say the word`)

// Refusals.
var (
	// refusal refuses if its clause holds nothing else but fillers and an object.
	refusal = phrase.List(`no, noo, n, never, stop, wait, cancel, abort, deny, denied, reject, rejected, decline, declined,
		disapprove, wrong, negative, don't, dont, do not, let's not, never mind, nevermind, hang on, hold up, no way,
		not now, not right now, not today, not ok, not okay, not good, not lgtm, not this one, not like this, not like that,
		absolutely not, definitely not, better not, rather not, rather you didn't, i'd rather not, i'd rather you didn't,
		nein, non, não, nee, nej, nie, нет, ні, いいえ, 不, 不要, 不要提交, 不行, 아니요`)
	object = phrase.List(`it, that, this, here, now, everything`)

	// complaint counts as a refusal after thatIs.
	complaint = phrase.List(`wrong, not right, not what i asked for, not what i wanted, not what i meant`)
	thatIs    = phrase.List(`that's, thats, this is`)

	// openingRefusal refuses whatever the rest of its clause says.
	openingRefusal = phrase.List(`nope, nah, not yet, not approved, hold on, hold off, wait a, wait for, wait until,
		i reject, i refuse, i decline, i can't approve, i cannot approve, i won't approve`)

	// So does callOff with work after it, and dont with anyStage or publishing.
	callOff  = phrase.List(`cancel, abort, stop`)
	work     = phrase.List(`the commit, the commits, the push, the run, the proposal`)
	dont     = phrase.List(`don't, dont, do not, let's not, lets not, i don't, i dont, i do not, i let's not, i lets not`)
	anyStage = phrase.List(`commit, approve, proceed, continue, ship, go ahead, do it, do that, do this, do these, do them,
		run it, run that, run this, run these, run them, want it, want that, want this, want these, want them`)
	// publishing says nothing against a commit.
	publishing = phrase.List(`push, open, create, publish, submit`)

	// afterNo begins a new clause after a "no" whose comma was left out. So does an edit.
	afterNo = phrase.List(`no, not, please, that, that's, thats, this, it, it's, its, i, i'd, you, the, don't, dont, do, let's,
		wait, stop, cancel, wrong`)
)

// Conditions.
var (
	// condition is one wherever it stands.
	condition = phrase.List(`only if, only after, only when, only once, unless, except, as long as, provided that,
		on condition, on one condition, on the condition`)
	// proviso is one right after consent, and contrast anywhere after it.
	proviso  = phrase.List(`if, provided, assuming, once, after, when, minus`)
	contrast = phrase.List(`but, however, aber, mais, pero, но`)
	// premise is one if it opens the reply, and a goAhead follows in its sentence.
	premise = phrase.List(`if, once, when`)
	// selection is one if it opens a clause.
	selection = phrase.List(`only the first, only the second, only the last, just the first, just the second, just the last`)
	// edit asks for a change.
	edit = phrase.List(`drop, remove, rename, reword, split, squash, fix, use, keep, make, change the, change it`)
)

// Consent.
var (
	goAhead   = phrase.List(`go ahead, go for it, proceed, do it, ship it, commit it, push it`)
	agreement = phrase.List(`yes, y, yeah, yep, yup, ok, okay, sure, approve, approved, i approve, lgtm, go, ja, oui, sí, да`)
	// praise may follow a praiseOpening, and any consent may end in a consentEnding.
	praise        = phrase.List(`fine, good, great, perfect`)
	praiseOpening = phrase.List(`that's, thats, it's, its, this is, all, looks, sounds, mostly`)
	consentEnding = phrase.List(`to me, overall, anyway, please, as is`)
)

// What says nothing, or less than it seems to.
var (
	// idiom looks like a refusal or a condition and is neither.
	idiom = phrase.List(`even if, nothing but, as long as it takes, after that, after all,
		if you say so, if you like, if you want, if you must, if you insist, if you think so,
		no _ needed, no _ required, no _ necessary, no use _ing`)
	// So is a double negative: negation and then halt.
	negation = phrase.List(`don't, dont, do not, never`)
	halt     = phrase.List(`stop, wait, cancel, abort`)
	// So is talk of what comes next: thereafter and then completion.
	thereafter = phrase.List(`once, after, when`)
	completion = phrase.List(`done, finished, ready, you're done, you're finished, you're ready, you are done, you are finished,
		you are ready, it's done, it's finished, it's ready, that's done, that's finished, that's ready,
		you commit, you push, you finish, committing, pushing`)
	// hesitation is taken back by consent that ends the reply.
	hesitation = phrase.List(`no, nope, nah, wait`)
)
