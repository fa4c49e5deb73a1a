package domain

import "fmt"

// Advice words the user's next step, by the code of a refusal or a situation.
// A rule says what is wrong. What to type about it depends on the agent, so the
// feature that owns the commands supplies that.
type Advice map[string]string

// After returns text followed by the advice for code, if there is any.
func (a Advice) After(text, code string) string {
	if a[code] == "" {
		return text
	}
	return text + " " + a[code]
}

// On returns err followed by the advice for its refusal, if there is any.
func (a Advice) On(err error) error {
	if next := a[RefusalCode(err)]; next != "" {
		return fmt.Errorf("%w %s", err, next)
	}
	return err
}
