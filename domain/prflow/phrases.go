package prflow

import "docket/domain/phrase"

// To teach the rule a phrase, add it here and add a comment with it to the test.
// A hold that was not meant costs one decision by the user, and one that is
// missed cannot be taken back, so holds are read generously and go-aheads strictly.

// Merging, as the subject of a sentence.
var (
	merging = phrase.List(`merge, merging, merged, merges, automerge, auto-merge, auto-merging, auto-merged, land, landing, landed, lands,
		ship, shipping, shipped, go in, goes in, go out, goes out`)
	// The request may follow merging, and then its clause ends or goes on with a
	// circumstance. Anything else is about merging something in the code.
	theRequest = phrase.List(`it, this, that, anything, this one, that one, this pr, the pr, that pr, my pr, this mr, the mr, pr, mr,
		this pull request, the pull request, this merge request, the merge request, this request, the request, this change, the change,
		these changes, the changes, this branch, the branch, this fix, the fix, it in, this in`)
	circumstance = phrase.List(`yet, until, till, til, before, without, unless, now, right now, today, tonight, tomorrow, this week,
		this morning, this afternoon, this evening, for, while, during, over, on, at, as, as-is, just, please, pls, plz, atm, though, again,
		automatically, yourself, myself, manually, by, because, since, if, so, but, and, or, i, i'm, i'll, i'd, we, we're, it's, when, once, after,
		anytime, prior, quite, either, too, like, thanks, any of, in its, in this, to main, to master, to develop, to prod, to production, to release, to staging,
		into main, into master, into develop`)
)

// Holds.
var (
	// negation or delay holds if merging follows, with only linking words between.
	negation = phrase.List(`not, no, never, don't, dont, didn't, doesn't, can't, cant, cannot, shouldn't, shouldnt, mustn't, won't, wouldn't,
		isn't, isnt, aren't, nobody, no one, noone, without`)
	delay = phrase.List(`hold, hold off, holding, holding off, hold up, hold back, wait, waiting, delay, postpone, defer, pause, stop, block, blocks,
		blocking, cancel, avoid, refrain, too early, too soon, only, i'll, i will, let me, i want to, i'd like to, ask me, check with me`)
	linking = phrase.List(`be, to, for, on, with, from, before, the, yet, ever, just, quite, please, ready, ok, okay, safe, good, want, like, think,
		we, you, it, this, that, should, can, get, go, go ahead and, do, actually, really, a bit, a little, a while, a moment, a day, auto, try, let, is`)
	aside = phrase.Table{", under any circumstances ,", "under any circumstances", ", please ,"}
	// awaiting holds if the clause goes on to beforeMerging.
	awaiting = phrase.List(`wait, hold, hold off, let me, give me, give us, i want, i'd like, i need, i would like, i have to, i'll, ask, check with,
		talk, discuss, sign-off, sign off, approval, ping me, tell me, let's`)
	beforeMerging = phrase.List(`before, before you, before we, before it, before this, before it's, before it is, before this is, before it gets,
		before this gets, before anyone, prior to`)
	// later holds after merging and the request.
	later = phrase.List(`only, later, tomorrow, next week, on monday, on tuesday, on wednesday, on thursday, on friday, after the, after i, after we,
		once i, when i, to me, can wait, has to wait, must wait, should wait, needs to wait, is blocked, is on hold, freeze`)
	// asking opens a question in the chat about why it has not merged.
	asking = phrase.List(`why, what, how, is, has, did, does, will, when`)
	// holdAnywhere needs nothing else.
	holdAnywhere = phrase.List(`dnm, do-not-merge, dont-merge, do_not_merge, donotmerge, this unmerged, it unmerged, stay unmerged, nicht mergen, nicht zusammenführen, ne pas merger,
		ne pas fusionner, ne merge pas, ne mergez pas, no mergear, no fusionar, no fusiones, no hagas merge, non mergiare, não faça merge,
		niet mergen, не мержить, не мержи, не мержите, не сливать, не сливай`)
	// holdUnspaced is for scripts that have no spaces.
	holdUnspaced = phrase.List(`不要合并, 别合并, 勿合并, 暂不合并, 不要合併, マージしないで, 머지하지 마, 병합하지 마`)

	// On a request, these need not name merging. In the chat they are about the agent's work.
	// bareHold is a clause of its own, or one with a circumstance.
	bareHold = phrase.List(`hold, hold it, hold this, hold this one, hold this pr, hold the pr, hold off, on hold, this is on hold, put this on hold,
		putting this on hold, not yet, not ready, this is not ready, this isn't ready, nack, nak, blocking this, leave this open, keep this open,
		leave it open, keep it open, this can wait, this has to wait, this must wait, this should wait, this needs to wait, code freeze,
		please wait, let's wait, can we wait, blocked, this is blocked, i need more time, i need more time to review`)
	suggesting = phrase.List(`let's, lets, can we, could we, can you, could you, we should, we need to, we have to, we must, i'd, i'd rather, better, but, so`)
	waitingFor = phrase.List(`wait until, wait till, wait for me, wait for my, wait for us, wait for our, wait for qa, wait for the release,
		wait for _ to review, wait for _ to approve, wait for _ review, wait for _ approval, wait with this, wait on this`)
)

// An idiom looks like a hold or a reservation and is neither. So is unbothered and then stopping.
var (
	idiom      = phrase.List(`it's tomorrow, it is tomorrow, when ready, when you're ready, when you like, if you like, if you want`)
	unbothered = phrase.List(`not, no need to, no reason to, don't, do not, doesn't, does not, shouldn't, should not, won't, will not, needn't, need not,
		don't need to, doesn't need to, don't have to, not going to, no longer`)
	stopping = phrase.List(`wait, block, blocks, blocking, hold, hold up, holding, holding up, delay`)
)

// Go-aheads. Each is a clause of its own.
var (
	permitting = phrase.List(`you can, you may, we can, feel free to, go ahead and, go ahead with the, ready to, ready for, good to, ok to, okay to,
		fine to, safe to, free to, happy to, clear to, let's, lets, can be`)
	// goAhead need not name merging, and so counts on a request only.
	goAhead = phrase.List(`go ahead, go for it, good to go, ready to go, lgtm, approved, i approve, all clear, green light, no objection, no objections,
		no more objections, no further objections, unhold, hold cancel, proceed`)
	// mergeIt must open the text: after anything else it may be about that.
	mergeIt     = phrase.List(`merge it, merge this, merge the pr, merge this pr, merge the request, merge, merge now, merge away, ship it, land it`)
	liftingHold = phrase.List(`hold lifted, hold is lifted, lift the hold, lifting the hold, lifting my hold, release the hold, remove the hold`)
	lead        = phrase.List(`now, so, anyway, alright, great, good, fine, perfect, all good, looks good, lgtm, this is, it's, its, it is, this, it, we're, you're, you can, you may, feel free to`)
	trail       = phrase.List(`anyway, now, then, away, in, from me, from my side, on my side, by me, whenever, whenever you like`)
	// reservation anywhere in the text makes it no plain go-ahead.
	reservation = phrase.List(`if, once, when, after, unless, until, till, before, first, but, however, though, except, provided, assuming, as long as,
		as soon as, only, otherwise, don't, dont, later, tomorrow, pending, modulo, apart from, other than, not`)
)

// holdLabels are the usual ones, which hold wherever they stand in a label's name.
var holdLabels = phrase.List(`do not merge, dont merge, don t merge, donotmerge, dontmerge, dnm, no merge, nomerge, not merge, never merge, not for merge,
	no automerge, no auto merge, hold, onhold, wip, work in progress, blocked, not ready, do not land, do not submit, merge freeze`)
