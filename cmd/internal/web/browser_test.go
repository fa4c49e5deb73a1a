package web_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

// zone is half an hour off any other's hours, and has no abbreviation.
const zone = "Asia/Tehran"

var local = must(time.LoadLocation(zone))

func must[T any](value T, err error) T { return logtest.Must(value, err) }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// serve runs docket serve and returns the link that it prints.
func serve(t *testing.T, w *testkit.World) string { return start(t, w.Command("docket", "serve")) }

func start(t *testing.T, command *exec.Cmd) string {
	command.Env = append(command.Env, "TZ="+zone)
	output := must(command.StdoutPipe())
	must(0, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil {
			t.Errorf("docket serve ended with %v", err)
		}
	})
	return strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
}

// browser is headless Chromium on one site. A request for anything else fails the test.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string
}

func browse(t *testing.T, w *testkit.World) *browser { return browseAt(t, serve(t, w)) }

func browseAt(t *testing.T, site string) *browser {
	b := &browser{t: t, site: site}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(gittest.Need(t, "chromium")), chromedp.NoSandbox,
		chromedp.Env("HOME="+t.TempDir()), chromedp.WSURLReadTimeout(testkit.Patience), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, expire := context.WithTimeout(context.Background(), 4*testkit.Patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	var requested sync.Map
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			requested.Store(sent.Request.URL, true)
		}
	}))
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.ctx)
		quit()
		expire()
		if _, styled := requested.Load(b.site + "style.css"); !styled {
			t.Error("the page never asked for its styles")
		}
		for link := range requested.Range {
			if link := link.(string); !strings.HasPrefix(link, b.site) && link != "data:," {
				t.Errorf("the page asked for %s", link)
			}
		}
	})
	return b
}

func (b *browser) check(_ any, err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.check(result, err)
	return result
}

// texts returns the text of each element that the selector picks.
func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return strings.FieldsFunc(b.evaluate(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join('\f')`, selector)),
		func(r rune) bool { return r == '\f' })
}

func (b *browser) click(link string) string {
	b.t.Helper()
	return b.follow(chromedp.Click(fmt.Sprintf(`(//a[contains(., %q)])[1]`, link)))
}

// submit fills in fields of the page's filters, given as name and value in turn.
func (b *browser) submit(fields ...string) string {
	b.t.Helper()
	for field := range slices.Chunk(fields, 2) {
		b.evaluate(fmt.Sprintf(`document.querySelector('.filters [name=%s]').value = %q`, field[0], field[1]))
	}
	return b.follow(chromedp.Click(`//form[@class="filters"]//button`))
}

// follow does something that loads a page, and returns that page's text.
func (b *browser) follow(action chromedp.Action[chromedp.Void]) string {
	b.t.Helper()
	b.check(chromedp.RunResponse(b.ctx, action))
	return b.evaluate("document.body.innerText")
}

func (b *browser) open(path string) string {
	b.t.Helper()
	return b.follow(chromedp.Navigate(b.site + path))
}

// look checks the page in both colour schemes and on a narrow screen.
func (b *browser) look(name string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, screen := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", 360}, {"dark", "dark", 1100}, {"light", "light", 1100}} {
		b.check(chromedp.Run(b.ctx, chromedp.EmulateViewport(screen.width, 600)))
		b.check(chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}}))
		backgrounds[b.evaluate("getComputedStyle(document.body).backgroundColor")] = true
		if b.evaluate("document.documentElement.scrollWidth > innerWidth") != "false" {
			b.t.Errorf("%s scrolls sideways on a %s screen", name, screen.name)
		}
		if *screenshots != "" {
			picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			must(0, os.WriteFile(filepath.Join(*screenshots, name+"-"+screen.name+".png"), picture, 0o644))
		}
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("%s has the backgrounds %v, want a light and a dark one", name, backgrounds)
	}
}
