package plan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"ravi/compiler/plan"
	"ravi/schema"
	"ravi/schema/expr"
)

// fill sets everything under v, and returns for each value a way to change it.
func fill(v reflect.Value, path string, changes map[string]func()) {
	set := func(first, second any) {
		v.Set(reflect.ValueOf(first).Convert(v.Type()))
		changes[path] = func() { v.Set(reflect.ValueOf(second).Convert(v.Type())) }
	}
	switch v.Interface().(type) {
	case *expr.Expr:
		set(expr.Ref("data", "a"), expr.Ref("data", "b"))
		return
	case json.RawMessage:
		set([]byte("1"), []byte("2"))
		return
	case time.Time:
		set(now().Add(time.Hour), now().Add(time.Hour+time.Millisecond))
		return
	}
	switch v.Kind() {
	case reflect.String:
		set("a", "b")
	case reflect.Bool:
		set(true, false)
	case reflect.Int, reflect.Int64:
		set(int(time.Second), int(time.Minute))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path, changes)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path, changes)
	case reflect.Map:
		entry := reflect.New(v.Type().Elem()).Elem()
		fill(entry, path, changes)
		change, key := changes[path], reflect.ValueOf("key")
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, entry)
		changes[path] = func() { change(); v.SetMapIndex(key, entry) }
	default:
		for i := range v.NumField() {
			fill(v.Field(i), path+"."+v.Type().Field(i).Name, changes)
		}
	}
}

func filledManifest() (*schema.Manifest, map[string]func()) {
	var m schema.Manifest
	changes := map[string]func(){}
	fill(reflect.ValueOf(&m).Elem(), "", changes)
	// An update and an insert both have a base, and one step is never both.
	m.Notifiers[0].Steps[0].Update.Base = ""
	// The same goes for the chat of a shell step and of a prompt.
	m.Jobs[0].Steps[0].Prompt.ReplyTo, m.Notifiers[0].Steps[0].Prompt.ReplyTo = schema.Chat{}, schema.Chat{}
	// An alert has one target.
	m.Jobs[0].OnError = append(m.Jobs[0].OnError, schema.AlertTarget{Session: "a"})
	changes[".Jobs.OnError.Session"] = func() { m.Jobs[0].OnError[1].Session = "b" }
	changes[".Jobs.OnError.Notifier"] = func() { m.Jobs[0].OnError[0].Notifier = "b" }
	return &m, changes
}

// A manifest that gains a part fails here until a plan shows it.
func TestEveryPartOfAManifestIsCompared(t *testing.T) {
	before, all := filledManifest()
	for path := range all {
		after, changes := filledManifest()
		changes[path]()
		p, _ := plan.Diff(plan.Input{Before: &schema.Bundle{Manifest: before}, After: schema.Bundle{Manifest: after}, Now: now()})
		matters := path != ".Format" && path != ".Jobs.Routine" && !strings.HasPrefix(path, ".Moves") && !strings.HasPrefix(path, ".HandEdits")
		if p.Empty() == matters {
			t.Errorf("a change of %s gives: %s", path, p.Summary)
		}
	}
}

// manyJobs returns a project of count jobs that ship one file.
func manyJobs(count int, routine, word string) string {
	return fmt.Sprintf(`
base "b" {
  field "status" { type = "text" }
}
routine %q {
  for_each = toset([for i in setproduct(range(100), range(%d)) : "${i[0]}-${i[1]}"])
  cron "c" {
    schedule = "30 2 * * *"
    timezone = "Europe/Berlin"
    base     = base.b
    where    = row.status == each.key
    shell "s" { script = "run.sh" }
    http "h" {
      url  = "https://example.com/${each.key}"
      body = { text = step.s.stdout, word = %q }
    }
    update "u" { set = { status = "done" } }
  }
}
-- run.sh --
#!/bin/sh
echo %[3]s
`, routine, count/100, word)
}

func TestDiffLeavesItsInputAlone(t *testing.T) {
	before := compile(t, manyJobs(100, "old", "x"))
	moves := "moved {\nfrom = \"old\"\nto = \"new\"\n}\nmoved {\nfrom = \"base.b.status\"\nto = \"base.b.state\"\n}\n"
	after := compile(t, moves+strings.ReplaceAll(manyJobs(100, "new", "x"), "status", "state"))
	want, _ := before.Manifest.Encode()
	p, _ := plan.Diff(plan.Input{Before: &before.Bundle, After: after.Bundle, Now: now()})
	if got, _ := before.Manifest.Encode(); !bytes.Equal(got, want) {
		t.Error("the earlier manifest has changed")
	}
	if p.Summary != (plan.Summary{Move: 101}) {
		t.Error(p.Summary)
	}
}

func TestFilesThatCannotBeDiffed(t *testing.T) {
	before := compile(t, manyJobs(100, "r", "x"))
	for want, content := range map[string]string{
		"a binary file, from 17 to 18 bytes":          "#\x00",
		"too large to show, from 17 to 2000016 bytes": strings.Repeat("#\n", 1e6),
	} {
		after := compile(t, strings.Replace(manyJobs(100, "r", "x"), "echo x", "echo "+content, 1))
		if got := describe(plan.Input{Before: &before.Bundle, After: after.Bundle}); !strings.Contains(got, want) {
			t.Errorf("no %q in %.300s", want, got)
		}
	}
}

func TestEachYearHasItsTwoClockChanges(t *testing.T) {
	after := compile(t, manyJobs(100, "r", "x"))
	after.Manifest.Jobs = after.Manifest.Jobs[:1]
	for year := 2027; year < 2050; year++ {
		got := describe(plan.Input{After: after.Bundle, Now: time.Date(year, 12, 31, 12, 0, 0, 0, time.UTC)})
		if strings.Count(got, "skips 02:30") != 1 || strings.Count(got, "repeats 02:30") != 1 {
			t.Errorf("at the end of %d:\n%s", year, got)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		after := compile(b, manyJobs(count, "r", "x")).Bundle
		for _, c := range []struct {
			name   string
			before *schema.Bundle
		}{
			{"same", stored(b, after)},
			{"first", nil},
			{"changed", stored(b, compile(b, manyJobs(count, "r", "y")).Bundle)},
			{"replaced", stored(b, compile(b, manyJobs(count, "q", "x")).Bundle)},
		} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					plan.Diff(plan.Input{Before: c.before, After: after, Now: now()})
				}
			})
		}
	}
}
