package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/schema/expr"
)

// Moment is one line of a timeline.
type Moment struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// Again counts the later times that a schedule did the same.
	Again int `json:"again,omitempty"`
	// Upset marks what chaos did.
	Upset bool `json:"upset,omitempty"`
}

type entry struct {
	Moment
	isScheduled bool
}

func (p *player) add(e entry) {
	e.At = p.env.Now.In(p.test.Start.Location())
	p.entries = append(p.entries, e)
}

func (p *player) note(format string, args ...any) {
	p.add(entry{Moment: Moment{Text: fmt.Sprintf(format, args...)}})
}

func (p *player) noteUpset(format string, args ...any) {
	p.add(entry{Moment: Moment{Text: fmt.Sprintf(format, args...), Upset: true}})
}

func (p *player) noteWork(w work, text string) { p.add(entry{Moment{Text: text}, w.isScheduled()}) }

func (h *history) timeline() []Moment { return fold(h.entries) }

// fold tells once what a schedule does again and again, and cuts the middle out of a long story.
func fold(entries []entry) []Moment {
	const half = 40
	moments, first := []Moment{}, map[string]int{}
	for _, e := range entries {
		if i, isRepeat := first[e.Text]; isRepeat && e.isScheduled {
			moments[i].Again++
			continue
		}
		if e.isScheduled {
			first[e.Text] = len(moments)
		}
		moments = append(moments, e.Moment)
	}
	if over := len(moments) - 2*half; over > 1 {
		return slices.Replace(moments, half, half+over, Moment{At: moments[half].At, Text: fmt.Sprintf("(%d lines left out)", over)})
	}
	return moments
}

func clip(v expr.Value) string {
	const longest = 240
	text := v.Compact().Raw()
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func suffix(detail string) string {
	if detail == "" {
		return ""
	}
	return ": " + detail
}
