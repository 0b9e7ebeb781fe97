package main_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/internal/need"
)

// browser is a tab of a real Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(ravitest.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 3*ravitest.Patience)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); closeBrowser(); giveUp() })
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1180, 640))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// load does something that leads to another page, and returns that page's status.
func (b *browser) load(step chromedp.Action[chromedp.Void]) int64 {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, step)
	if err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.WaitReady("body"))
	return response.Status
}

func (b *browser) open(address string) int64 {
	b.t.Helper()
	return b.load(chromedp.Navigate(address))
}

// press goes to the first link or button with some text, and presses Enter on it.
func (b *browser) press(text string) int64 {
	b.t.Helper()
	focus := fmt.Sprintf(`(target => (target?.focus(), document.activeElement === target))(
		[...document.querySelectorAll("a, button")].find(e => e.textContent.trim() === %q))`, text)
	if !evaluate[bool](b, focus) {
		b.t.Fatalf("the keyboard cannot reach %q on:\n%s", text, b.text())
	}
	return b.load(chromedp.KeyEvent("\r"))
}

func (b *browser) fill(name, value string) {
	b.t.Helper()
	evaluate[string](b, fmt.Sprintf(`document.getElementsByName(%q)[0].value = %q`, name, value))
}

func (b *browser) text() string {
	b.t.Helper()
	return evaluate[string](b, `document.body.innerText`)
}

// sees waits for some text, with no reload.
func (b *browser) sees(text string) {
	b.t.Helper()
	ravitest.Await(b.t, "the page", text, func() string {
		if page := b.text(); !strings.Contains(page, text) {
			return page
		}
		return text
	})
}

// picture saves the page where SCREENSHOTS names a directory.
func (b *browser) picture(name string) {
	b.t.Helper()
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), image, 0o644)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
