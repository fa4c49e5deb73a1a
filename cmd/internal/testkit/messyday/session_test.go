//go:build ship

package messyday

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"docket/cmd/internal/agent/pi/client"
)

var sessionMoves = []move{{3, (*day).leave}, {1, (*day).crash}, {4, (*day).lightFuse}, {1, (*day).killDuringHook}, {3, (*day).doomAgent}}

func (d *day) newSession() {
	// Docket knows a session's jobs by its id, which days that run side by side must not share.
	d.session, d.read, d.noted = client.NewSession(d.name("session")+"-"+rand.Text(), d.Repo.Dir), 0, 0
	d.session.Flags, d.session.Answer, d.inherited = d.flags, d.answer, tagsUnder(d.Repo.Dir)
	d.say("user starts %s in %s", d.session.ID, d.Repo.Dir)
	d.resume()
}

func (d *day) resume() {
	d.judge.enter(d.session.ID, d.Repo)
	d.open("startup")
	d.pass(0)
}

// leave quits for a while, in which docket serve may run. The user comes back to that session or to a new one.
func (d *day) leave() {
	d.say("user quits")
	d.quit()
	d.judge.enter("", d.Repo)
	if d.chance(0.5) {
		d.say("user starts docket serve")
		d.launch("serve")
	}
	for range d.random.IntN(5) {
		d.play(d.choose(append([]move{{6, func(d *day) { d.save() }}}, teamMoves...)))
	}
	d.pass(0)
	d.quit()
	if d.chance(0.6) {
		d.say("user resumes")
		d.resume()
		return
	}
	d.Repo = pick(d, d.trees...)
	d.newSession()
}

func (d *day) crash() {
	d.kill()
	d.revive()
}

// doomAgent has the agent killed along with Docket, before it can report the end of one of its next calls.
func (d *day) doomAgent() { d.callsLeft = 1 + d.random.IntN(4) }

// crashAgent kills both. The user resumes the session, perhaps after a save, and has the agent go on.
func (d *day) crashAgent() {
	d.say("kill -9, with the agent")
	d.judge.count("kills with the agent")
	d.kill()
	d.bury(d.docket.Load())
	d.killed.Store(false)
	d.session.SetIdle(true)
	if d.chance(0.3) {
		d.judge.blur(d.save())
	}
	d.resume()
	d.session.SetIdle(false)
	d.hook("prompt", nil, new(any))
}

// lightFuse has Docket killed just before or after one of its next calls to the forge.
func (d *day) lightFuse() { d.fuse.Store(1 + d.random.Int32N(60)) }

func (d *day) burnFuse() {
	if d.fuse.Load() > 0 && d.fuse.Add(-1) == 0 {
		d.kill()
	}
}

// killSwitch is a repository that the forge lacks. A call for it kills Docket.
const killSwitch = "/kill.git"

// killDuringHook has Docket killed in the midst of the next commit.
func (d *day) killDuringHook() {
	d.WriteFile(d.meanwhile(), fmt.Sprintf("git ls-remote %s%s 2>/dev/null", d.forge.Root(), killSwitch))
}

// watchForge has the judge see each call, and burns the fuse on either side of it.
func (d *day) watchForge(req *http.Request, body []byte, serve func()) {
	if strings.Contains(req.URL.Path, killSwitch) {
		if d.formats { // Nobody can say afterwards who has changed the agent's lines.
			d.judge.locked(d.judge.entangle)
		}
		d.kill()
	}
	d.burnFuse()
	d.judge.witness(req, body, serve)
	d.burnFuse()
}
