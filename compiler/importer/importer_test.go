package importer_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"ravi/compiler"
	"ravi/compiler/daemonjob"
	"ravi/compiler/importer"
	"ravi/schema"
)

// roundTrip imports one source and compiles the result.
func roundTrip(t rapid.TB, source []byte) ([]*importer.Entry, []schema.Job) {
	machine := importer.Machine{Zone: "UTC", Home: "/home/me", IsUser: func(word string) bool { return word == "root" }}
	entries, err := importer.Read([]compiler.File{{Name: "source", Content: source}}, machine)
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, file := range importer.Write(entries, importer.Options{Project: "test", Now: time.Unix(1e9, 0)}).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Content}
	}
	if len(files) == 0 {
		return entries, nil
	}
	project, findings := compiler.Compile(files, compiler.Options{})
	if len(findings) > 0 {
		t.Fatalf("what import wrote does not compile: %s", findings[0].Message)
	}
	return entries, project.Manifest.Jobs
}

func listOf(t rapid.TB, d daemonjob.Description) []byte {
	d.ID, d.Enabled = "0a0a0a0a", true
	encoded, err := json.Marshal([]daemonjob.Description{d})
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestTextKeepsItsBytes(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"$", "%", "{", "}", "${1}", "%{if}", "~", `"`, "'", `\`, "\n", "\n", "\r\n", "\t", " ", "EOT", "#", "é", "👍🏽", "\u2028", "\x1b", "{{data.a}}", "word",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), "")
		d := daemonjob.Description{Name: text, Topic: "library.loan", Message: text}
		if rapid.Bool().Draw(t, "shell") {
			d.Message, d.ShellCommand = "", text
		}
		entries, jobs := roundTrip(t, listOf(t, d))
		if len(jobs) != 1 {
			t.Fatalf("%q was not carried over: %s", text, entries[0].Skipped)
		}
		if got := daemonjob.Describe(&jobs[0]); got.Name != text || got.Message+got.ShellCommand != text || !got.Enabled {
			t.Fatalf("%q became %+v", text, got)
		}
	})
}

func TestWhatAFileWouldChangeIsReported(t *testing.T) {
	const apart = "cafe\u0301"
	hourly := &daemonjob.Schedule{Type: daemonjob.ByInterval, Every: 3600000}
	for name, c := range map[string]struct {
		job     daemonjob.Description
		says    string
		enabled bool
	}{
		"message":  {daemonjob.Description{Topic: "a.b", Message: apart}, "reads the same", true},
		"command":  {daemonjob.Description{Topic: "a.b", ShellCommand: "cat " + apart}, "had them apart", false},
		"filter":   {daemonjob.Description{Topic: "a.b", Message: "m", Filter: "data.a == '" + apart + "'"}, "had them apart", false},
		"key":      {daemonjob.Description{Schedule: hourly, Message: "m", ReplySession: "agent:a:b"}, "session's name", false},
		"once":     {daemonjob.Description{Schedule: hourly, Message: "m", DeleteAfterRun: new(true)}, "would repeat it", false},
		"past":     {daemonjob.Description{Schedule: &daemonjob.Schedule{Type: daemonjob.ByInstant, At: 1000}, Message: "m"}, "is past", false},
		"template": {daemonjob.Description{Schedule: hourly, Message: "{{data.a}}"}, "cannot say it", false},
	} {
		c.job.Name = name
		entries, jobs := roundTrip(t, listOf(t, c.job))
		report := entries[0].Skipped + strings.Join(entries[0].Notes, " ")
		enabled := len(jobs) == 1 && !jobs[0].Disabled
		if !strings.Contains(report, c.says) || enabled != c.enabled || enabled != (entries[0].SwitchOff != "") {
			t.Errorf("%s: enabled %t, switched off by %q, with the report: %s", name, enabled, entries[0].SwitchOff, report)
		}
	}
}

func TestACrontabReadsTheSameWithAnyLineEnd(t *testing.T) {
	const crontab = "SHELL=/bin/bash\n\n@daily\tcd /srv && ./backup.sh $(date +\\%F)  \n"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		_, jobs := roundTrip(t, []byte(strings.ReplaceAll(crontab, "\n", end)))
		got := daemonjob.Describe(&jobs[0])
		if got.Name != "backup" || got.Schedule.Cron != "@daily" || got.ShellCommand != `["/bin/bash", "-c", "cd /srv && ./backup.sh $(date +%F)"]` {
			t.Errorf("with %q it reads %+v", end, got)
		}
	}
}

func TestBrokenJSONIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"id\": \"a\",\n}]": "line 3: this is not whole JSON",
		`[{"id": "a", "name": "n", "enabled": true, "message": "m", "schedule": {"every": "60"}}]`: `job 1: schedule.every is "60"`,
	} {
		if _, err := importer.Read([]compiler.File{{Name: "list.json", Content: []byte(text)}}, importer.Machine{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
