package engine

// Redact returns text without the secrets that the log would take out of it.
func (e *Engine) Redact(text string) string {
	e.learnTokens()
	return e.Secrets.Redact(text)
}

// ForAgent is Redact, but leaves whole the names that an agent works with.
func (e *Engine) ForAgent(text string) string {
	e.learnTokens()
	return e.Secrets.ForAgent(text)
}

// learnTokens makes secrets of the tokens of gh and glab logins, which are not in the environment.
func (e *Engine) learnTokens() {
	if forges := e.forges.Load(); forges != nil {
		for _, token := range forges.Secrets() {
			e.Secrets.Learn(token)
		}
	}
}
