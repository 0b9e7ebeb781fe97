package schedule

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/schema"
)

type scheduleCase struct {
	Schedule, Timezone string
	From               time.Time
	Next               []string
	Invalid            bool
}

func scheduleCases(t testing.TB) (cases []scheduleCase) {
	t.Helper()
	raw, err := os.ReadFile("testdata/schedules.json")
	if err == nil {
		err = json.Unmarshal(raw, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	return cases
}

func at(t testing.TB, text string) time.Time {
	t.Helper()
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return instant
}

func scheduleOf(t testing.TB, job schema.Job, anchor time.Time) Schedule {
	t.Helper()
	s, err := Of(&job, anchor)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func written(ticks []time.Time) []string {
	var texts []string
	for _, tick := range ticks {
		texts = append(texts, tick.Format("2006-01-02T15:04:05-07:00"))
	}
	return texts
}

func TestKnownSchedules(t *testing.T) {
	for _, c := range scheduleCases(t) {
		s, err := Of(&schema.Job{Schedule: c.Schedule, Timezone: c.Timezone}, time.Time{})
		if (err != nil) != c.Invalid {
			t.Errorf("%q in %s: the error is %v", c.Schedule, c.Timezone, err)
		}
		if err != nil || c.Invalid {
			continue
		}
		if got := written(Upcoming(s, c.From, len(c.Next))); !slices.Equal(got, c.Next) {
			t.Errorf("%q in %s fires at %v, want %v", c.Schedule, c.Timezone, got, c.Next)
		}
	}
}

func TestSpellingsOfOneSchedule(t *testing.T) {
	for spec, plain := range map[string]string{
		"0 0 * * FRI-SUN": "0 0 * * 0,5,6", "0 0 * * 1-7/2": "0 0 * * 0,1,3,5", "0 0 * * 2-7/2": "0 0 * * 2,4,6",
		"0 0 * * 0-7": "0 0 * * *", "0 0 * * sun-sun": "0 0 * * 0", "0 0 * * 7L": "0 0 * * sun#L", "0 0 * * 7#1,0#2": "0 0 * * SUN#2,0#1",
		"0 0 L,1 1 ?": "0 0 1,31 jan *", " @Weekly\r\n": "0 0 0 * * 0", "5/20 * * * *": "5,25,45 * * * *",
	} {
		ticks := func(spec string) []time.Time {
			return Upcoming(scheduleOf(t, schema.Job{Schedule: spec}, time.Time{}), at(t, "2027-01-01T00:00:00Z"), 20)
		}
		if got, want := ticks(spec), ticks(plain); len(got) != 20 || !slices.Equal(got, want) {
			t.Errorf("%q fires at %v, want %v", spec, got, want)
		}
	}
}

func TestErrorsSayWhatToWrite(t *testing.T) {
	for spec, want := range map[string]string{
		"@every 5m": `every = "15m"`, "@reboot": "every =", "TZ=UTC 0 9 * * *": "set timezone", "CRON_TZ=": "set timezone",
		"@often": "use @hourly", "": "has 0", "0 24 * * *": `"24" is not valid as the hour`, "0 0 31 2,4 *": "never fires",
		"0 22-2 * * *": "rising range", "1,,2 * * * *": "as the minute", "*-5 * * * *": "as the minute", "0 TZ= * * *": "as the hour",
		"0 0 * * 8": "day of the week", "0 0 * * 5#6": "day of the week", "0 0 * * L": "day of the week", "0 0 15W * *": "day of the month",
	} {
		if _, err := Cron(spec, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v, want %q", spec, err, want)
		}
	}
	for _, name := range []string{"Local", "localtime", "posixrules", "Mars/Olympus", "../UTC"} {
		if zone, err := Zone(name); err == nil {
			t.Errorf("Zone(%q) = %v", name, zone)
		}
	}
}

func TestBetweenCountsDecadesOfSeconds(t *testing.T) {
	// The span holds leap years both before and after the zone's table of changes ends.
	after, until := at(t, "2027-01-01T00:00:00Z"), at(t, "2047-01-01T00:00:00Z")
	for _, job := range []schema.Job{{Schedule: "* * * * * *"}, {Every: schema.Duration(time.Second)}} {
		job.Timezone = "America/New_York"
		count, last := scheduleOf(t, job, after).Between(after, until, 2)
		want := []string{"2046-12-31T18:59:59-05:00", "2046-12-31T19:00:00-05:00"}
		if count != until.Unix()-after.Unix() || !slices.Equal(written(last), want) {
			t.Errorf("%q: %d ticks, ending in %v", job.Schedule, count, last)
		}
	}
}

func TestEveryCountsFromItsAnchor(t *testing.T) {
	anchor := at(t, "2027-03-01T09:00:00Z")
	s := scheduleOf(t, schema.Job{Every: schema.Duration(45 * time.Minute)}, anchor)
	for after, want := range map[string]string{
		"2020-01-01T00:00:00Z": "2027-03-01T09:45:00Z", "2027-03-01T09:45:00Z": "2027-03-01T10:30:00Z",
		"2027-03-01T10:29:59.9Z": "2027-03-01T10:30:00Z", "2927-03-01T09:00:00Z": "2927-03-01T09:45:00Z",
	} {
		if got, _ := s.Next(at(t, after)); !got.Equal(at(t, want)) {
			t.Errorf("after %s comes %v, want %s", after, got, want)
		}
	}
	if count, last := s.Between(anchor.Add(time.Hour), anchor, 5); count != 0 || len(last) != 0 {
		t.Errorf("a span that runs backwards has %d ticks: %v", count, last)
	}
}

func TestAtFiresOnce(t *testing.T) {
	tick := at(t, "2027-03-01T09:00:00Z")
	s, before := scheduleOf(t, schema.Job{At: tick}, time.Time{}), tick.Add(-time.Second)
	if got := Upcoming(s, before, 3); !slices.EqualFunc(got, []time.Time{tick}, time.Time.Equal) {
		t.Errorf("it fires at %v", got)
	}
	inside, last := s.Between(before, tick, 1)
	if outside, _ := s.Between(tick, tick.Add(time.Hour), 1); inside != 1 || len(last) != 1 || outside != 0 {
		t.Errorf("%d ticks up to it, %d after it", inside, outside)
	}
}

func TestParseAt(t *testing.T) {
	zone, _ := Zone("America/New_York")
	for text, want := range map[string]string{
		"2027-03-01T09:00:00-03:00": "2027-03-01T12:00:00Z", "2027-03-01t09:00z": "2027-03-01T09:00:00Z",
		"2027-03-01 09:00": "2027-03-01T14:00:00Z", "2027-03-14T02:30": "2027-03-14T07:00:00Z", "2027-11-07T01:30:00": "2027-11-07T05:30:00Z",
	} {
		if got, err := ParseAt(text, zone); err != nil || !got.Equal(at(t, want)) {
			t.Errorf("ParseAt(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "30m", "01/02/2027 09:00", "2027-02-30T09:00"} {
		if got, err := ParseAt(text, zone); err == nil {
			t.Errorf("ParseAt(%q) = %v", text, got)
		}
	}
}

func BenchmarkBetweenTenYears(b *testing.B) {
	after := at(b, "2027-01-01T00:00:00Z")
	s := scheduleOf(b, schema.Job{Schedule: "* * * * * *", Timezone: "America/New_York"}, after)
	for b.Loop() {
		s.Between(after, after.AddDate(10, 0, 0), 1000)
	}
}
