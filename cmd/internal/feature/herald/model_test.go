package herald_test

import (
	"os"
	"testing"

	"docket/forge/local/gittest"
)

func (s *story) wantSelection(model, thinking string) {
	s.t.Helper()
	if state := s.pi.State(); state.Model.ID != model || state.ThinkingLevel != thinking {
		s.t.Errorf("Pi has %s and %s, want %s and %s", state.Model.ID, state.ThinkingLevel, model, thinking)
	}
}

func TestHeraldBorrowsItsModelAndLeavesSettingsAlone(t *testing.T) {
	s := newStory(t)
	s.UseRealPi()
	s.start()
	s.Configure(args{"herald": args{"model": "mock/vendor/fast", "thinkingLevel": "high"}}) // no reload follows
	before, _ := os.ReadFile(s.Paths.UserSettings())
	s.propose()
	s.wantText(s.pi.AwaitNotify("does not support").Text, s.Paths.UserSettings(), "uses off", "/thinking")
	s.wantSelection("vendor/fast", "off")
	s.yes()
	s.AwaitEvent("herald.model_restored", 1)
	s.wantSelection("main", "low")
	if after, _ := os.ReadFile(s.Paths.UserSettings()); s.Model.Requests()[0].Model != "vendor/fast" || string(after) != string(before) {
		t.Errorf("the call went to %s, and the settings are %s", s.Model.Requests()[0].Model, after)
	}
}

func TestProjectSettingsCountOnlyWhenTrusted(t *testing.T) {
	for flag, thinking := range map[string]string{"--approve": "medium", "--no-approve": "high"} {
		t.Run(flag, func(t *testing.T) {
			s := newStory(t)
			s.Configure(args{"herald": args{"thinkingLevel": "high"}})
			s.Repo.Write(".pi/settings.json", "\ufeff"+`{"herald": {"thinkingLevel": "medium"}}`+"\r\n")
			s.start(flag)
			s.propose()
			s.wantSelection("main", thinking)
		})
	}
}

func TestBadSettingsWarnAndFallBack(t *testing.T) {
	s := newStory(t)
	s.Configure(args{"herald": args{"model": "locked/model", "thinkingLevel": "high"}})
	s.start()
	s.Repo.Write(".pi/settings.json", "{\n,}")
	s.propose()
	s.pi.AwaitNotify(".pi/settings.json, line 2")
	s.pi.AwaitNotify("/login for locked")
	s.wantSelection("main", "high")
}

func TestAChoiceMadeDuringARunStays(t *testing.T) {
	for name, c := range map[string]struct {
		herald, choice  args
		model, thinking string
	}{
		"a level": {args{"thinkingLevel": "high"}, args{"type": "set_thinking_level", "level": "medium"}, "main", "medium"},
		"a model": {args{"model": "mock/vendor/fast"}, args{"type": "set_model", "provider": "mock", "modelId": "small"}, "small", "off"},
		// The level that came with the model was not chosen.
		"the old model": {args{"model": "mock/vendor/fast"}, args{"type": "set_model", "provider": "mock", "modelId": "main"}, "main", "minimal"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.Configure(args{"herald": c.herald})
			s.start("--thinking", "minimal")
			s.propose()
			s.pi.Do(c.choice)
			s.pi.Type("/herald cancel")
			s.wantSelection(c.model, c.thinking)
		})
	}
}

func TestALevelThatTheRestoredModelLacksIsReported(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.Configure(args{"herald": args{"model": "mock/main"}})
	s.start("--model", "mock/small")
	s.propose()
	s.pi.Do(args{"type": "set_thinking_level", "level": "high"})
	s.pi.Type("/herald cancel")
	s.pi.AwaitNotify("mock/small does not support the thinking level high")
	s.wantSelection("small", "off")
}

func TestTheModelIsRestoredAfterACrash(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.Configure(args{"herald": args{"model": "mock/vendor/fast"}})
	s.propose()
	file := s.pi.State().SessionFile
	s.pi.Crash()
	s.start("--session", file)
	s.AwaitEvent("herald.model_restored", 1)
	s.wantSelection("main", "low")
	s.awaitTidy()
}
