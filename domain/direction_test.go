package domain_test

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"docket/domain"
)

func TestWhatSpellsAWordOrAnEmojiStays(t *testing.T) {
	const scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	for _, text := range []string{
		"می\u200cخواهم", "login\u200cها", "क्\u200dष", "അവന്\u200d", "👩\u200d👩\u200d👧", "👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "🙂\u200d↔\ufe0f", scotland, "\U0001fae9",
	} {
		if got := []string{domain.Visible(text), strings.Trim(domain.Quote(text), `"`), domain.Path(text).String()}; got[0] != text || got[1] != text || got[2] != text {
			t.Errorf("%+q became %+q", text, got)
		}
	}
	if text := "שלום!\u200f"; domain.Visible(text) != text || domain.Path(text).String() != `"שלום!\u200f"` {
		t.Errorf("a mark gave %+q in text and %+q in a name", domain.Visible(text), domain.Path(text))
	}
}

func TestWhatCouldOnlyDeceiveIsEscaped(t *testing.T) {
	for _, text := range []string{
		"ma\u200cin", "ma\u200din", "a\u200fb", "שלום\n\u200f1", "שלום\u202eabc", "\u202bשלום\u202c", "\u2067שלום\u2069", "\u2068שלום\u2069", "👩\u200dx", "ש\u200bל",
		"🏴\U000e0072\U000e006d\U000e007f", "\U000e0067",
	} {
		for _, got := range []string{domain.Visible(text), domain.Quote(text), domain.Path(text).String()} {
			if strings.ContainsFunc(got, func(r rune) bool { return unicode.Is(unicode.Cf, r) }) {
				t.Errorf("%+q became %+q", text, got)
			}
		}
	}
}

func TestPassagesAreIsolatedWhole(t *testing.T) {
	for _, want := range []string{
		"M  «שלום.txt»  +2 -0",
		"R  «ישן» → «חדש»  +2 -0",
		"│ «תקן את the login form, and more  בדף 2!»\n│ next",
		"attempted commit: «תקן את login בדף (v2)»",
		"proposes commit: «תיקון bug», commit: «إضافة ملف»",
		`approved with "«כן, push it to origin»", judged by the rule`,
		"│ README «עודכן עם login חדש»",
		"push «ענף» to «ראשי»",
		"Branch: «חדש» instead of «ישן»",
		"«משה כהן» approved it with a plain yes",
		"2 hours ago · /home/«פרויקט» · 3",
		"on `«ענף-2»` **and then push**",
		"changed «קובץ», and 3 more",
		"git update-ref -m 'commit: «תקן את login בדף»' refs/heads/fix",
		"«משה כהן» <m@example.com>",
		"nothing to do",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		if got := strings.NewReplacer("\u2067", "«", "\u2069", "»").Replace(domain.Isolate(text)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEveryRightToLeftLetterIsInOneIsolateOfItsLine(t *testing.T) {
	parts := rapid.SampledFrom([]string{"ש", "ع", "a", "1", " ", "  ", ": ", ", a ", `"`, "`", "│ ", "\n", "\u200f", "\u2067", "\u2069", ".", strings.Repeat("ש", 999)})
	rapid.Check(t, func(t *rapid.T) {
		text := domain.Visible(strings.Join(rapid.SliceOf(parts).Draw(t, "parts"), ""))
		whole := ""
		for piece, isolated := range domain.Passages(text) {
			whole += piece
			if !isolated && strings.ContainsAny(piece, "שع\u200f") || isolated && strings.Contains(piece, "\n") || strings.ToValidUTF8(piece, "") != piece {
				t.Fatalf("the piece %+q of %+q, isolated: %t", piece, text, isolated)
			}
		}
		if whole != text {
			t.Fatalf("%+q became %+q", text, whole)
		}
	})
}
