package joblog

import (
	"bytes"
	"slices"
)

// Failures are what test runners and runtimes print, and errors what compilers and
// linters do. A run that passes prints the latter too.
var (
	failures = signs("FAIL", "panic:", "Traceback (", "not ok ", "AssertionError", "panicked at", "Segmentation fault", "✕", "✗", "✖", "● ", "Failure:", "Failures:")
	errorsOf = signs("error:", "Error:", "ERROR", "error[", " error ", "ERR!", "fatal:", "Exception", "##[error]", "::error")
	// endings follow the output of the step that failed. What comes after them is tidying up.
	endings = signs("##[error]Process completed", "Failure - Main")
)

func signs(texts ...string) (all [][]byte) {
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return all
}

func shows(line []byte, signs [][]byte) bool {
	return slices.ContainsFunc(signs, func(sign []byte) bool { return bytes.Contains(line, sign) })
}

func endsScript(raw []byte) bool {
	return shows(raw, endings) || bytes.Contains(raw, []byte("section_end:")) && bytes.Contains(raw, []byte(":step_script\r"))
}
