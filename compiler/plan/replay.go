package plan

import (
	"fmt"
	"time"

	"ravi/internal/phrase"
	"ravi/schema"
)

// NoteReplay is the kind of the notes that tell of a replay.
const NoteReplay NoteKind = "replay"

// AddReplay puts a replay in the plan, and tells it in notes. What an event held is only in their Private.
func (p *Plan) AddReplay(replay schema.Replay) {
	p.Replay = &replay
	if replay.Events == 0 {
		p.noteReplay("", Caution, nil, "Nothing was replayed: the store has no event since %s.", stamp(replay.Since))
		return
	}
	p.noteReplay("", Info, nil, "Replayed %s, from %s to %s.", phrase.Count(replay.Events, "stored event"), stamp(replay.From), stamp(replay.To))
	if len(replay.Triggers) == 0 {
		p.noteReplay("", Info, nil, "No trigger's topic, filter or key changes.")
	}
	for _, trigger := range replay.Triggers {
		p.noteTrigger(trigger)
	}
	for _, field := range replay.Unseen {
		p.noteReplay(field.Address, Caution, nil, "reads `%s`, which none of the %s on its topic carried.", field.Field, phrase.Count(field.Events, "event"))
	}
}

func (p *Plan) noteTrigger(t schema.ReplayedTrigger) {
	told := len(p.Notes)
	totals := fmt.Sprintf(" (%d before, %d now).", t.Before, t.After)
	for _, line := range []struct {
		schema.Tally
		before, after string
	}{
		{t.Stops, "would stop firing on", totals},
		{t.Starts, "would start firing on", totals},
		{t.Breaks, "would fail on", ", where its filter or key cannot be evaluated."},
		{t.Merges, "would no longer run for", ": the new key merges them with earlier ones."},
		{t.Splits, "would run again for", " that it took for duplicates: the new key splits them."},
	} {
		if line.Count > 0 {
			p.noteReplay(t.Address, Caution, line.First, "%s %s%s", line.before, phrase.Count(line.Count, "event"), line.after)
		}
	}
	switch {
	case t.Events == 0:
		p.noteReplay(t.Address, Caution, nil, "has no stored event on its topic. The store keeps only what a trigger listened for, or what was emitted here.")
	case len(p.Notes) == told:
		p.noteReplay(t.Address, Info, nil, "would fire on the same %d of %s.", t.After, phrase.Count(t.Events, "event"))
	}
	if t.KeysSkipped != "" {
		p.noteReplay(t.Address, Caution, nil, "has keys that were not compared: %s.", t.KeysSkipped)
	}
}

func (p *Plan) noteReplay(address string, risk Risk, first *schema.EventSample, format string, args ...any) {
	note := Note{Kind: NoteReplay, Risk: risk, Address: address, Text: fmt.Sprintf(format, args...)}
	if address != "" {
		note.Text = "`" + address + "` " + note.Text
	}
	if first != nil {
		const longest = 300
		note.Private = fmt.Sprintf("The first is event %d, at %s on %s: %.*s", first.Seq, stamp(first.At), first.Topic, longest, first.Data.Compact().Raw())
	}
	p.Notes = append(p.Notes, note)
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
