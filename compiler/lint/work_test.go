package lint_test

import (
	"fmt"
	"strings"
	"testing"
)

func sweep(lines ...string) string {
	return block(`sweep "w"`, append([]string{`covers = [trigger.t]`, `every = "1h"`}, lines...)...)
}

func TestMissingSweep(t *testing.T) {
	const header = `trigger "t"`
	rows := trigger("t", tickets, noop)
	check(t, "missing-sweep",
		ruleCase{routine(rows), header, "error"},
		ruleCase{on("shop.paid", noop), header, "warning"},
		ruleCase{on(inbox, noop), header, "error"},
		ruleCase{filtered(inbox, `data.category == "watch"`), header, "warning"},
		ruleCase{on("shop.paid", `cooldown = "1s"`, `on_cooldown = "drop"`, noop), header, "error"},
		ruleCase{routine(rows, sweep("enabled = false")), header, "r.w, is disabled"},
		ruleCase{routine(rows, sweep("base = base.posts", noop)), header, "reads base.posts"},
		quiet(routine(rows, sweep())),
		quiet(routine(rows, sweep(noop))),
		quiet(routine("enabled = false", rows, sweep())),
	)
}

func TestMissingIdempotency(t *testing.T) {
	const open, prompt = `where = !row.done`, `prompt "p" { message = "Go" }`
	claim := func(more string) string { return block(`insert "i"`, tickets, `values = { ref = data.kind }`, more) }
	check(t, "missing-idempotency",
		ruleCase{on("shop.paid", noop), `trigger "t"`, `shell "s"`},
		ruleCase{on("shop.paid", prompt), `trigger "t"`, `prompt "p"`},
		ruleCase{routine(hourly(tickets, open, noop, set(`state = "x"`))), `cron "c"`, "the same row"},
		ruleCase{on("shop.paid", claim(`on_conflict = "ignore"`), noop), `trigger "t"`, ""},
		quiet(routine(hourly(tickets, open, noop, set("done = true")))),
		quiet(routine(hourly(tickets, noop, `update "u" { archive = true }`))),
		quiet(routine(hourly(tickets, "batch = true", noop))),
		quiet(routine(hourly(noop))),
		quiet(on("shop.paid", "idempotency_key = data.n", noop)),
		quiet(on("shop.paid", `http "h" { url = "https://example.com" }`)),
		quiet(on("shop.paid", shell(`command = "make"`, "idempotent = true"))),
		quiet(on("shop.paid", claim(""), noop)),
		quiet(on("shop.paid", claim(`on_conflict = "ignore"`), shell(`command = "make"`, "when = step.i.count > 0"))),
		quiet(routine(trigger("t", `topic = "shop.paid"`, prompt), sweep(prompt))),
	)
}

func TestAgentOnSuccess(t *testing.T) {
	const prompt = `prompt "p" { message = "Go" }`
	check(t, "agent-on-success",
		ruleCase{routine(hourly(noop, prompt)), `prompt "p"`, ""},
		quiet(routine(hourly(tickets, "where = !row.done", prompt))),
		quiet(routine(block(`cron "c"`, `at = "2099-01-01T09:00:00Z"`, prompt))),
		quiet(on("shop.paid", prompt)),
	)
}

func publish(topic, data string, more ...string) string {
	return block(`publish "p"`, append(more, `topic = "`+topic+`"`, "data = "+data)...)
}

func TestSelfTriggerThroughEvents(t *testing.T) {
	const kindA = `filter = data.kind == "a"`
	relay := func(name, from, to string, more ...string) string {
		return trigger(name, append(more, `topic = "`+from+`"`, publish(to, "{ n = 1 }"))...)
	}
	check(t, "self-trigger",
		ruleCase{on("shop.*", publish("shop.paid", "{}")), `publish "p"`, "r.t wakes r.t."},
		ruleCase{on("shop.*", publish("shop.${data.kind}", "data")), `publish "p"`, ""},
		ruleCase{on("shop.paid", kindA, publish("shop.paid", "data")), `publish "p"`, ""},
		ruleCase{on("shop.paid", kindA, publish("shop.paid", `{ kind = "a", n = data.n }`)), `publish "p"`, ""},
		ruleCase{routine(relay("a", "x.a", "x.b"), relay("b", "x.b", "x.c"), relay("c", "x.c", "x.a")), `publish "p"`, "r.a wakes r.b wakes r.c wakes r.a."},
		quiet(routine(relay("a", "x.a", "x.b"), relay("b", "x.b", "x.c"))),
		quiet(routine(relay("a", "x.a", "x.b"), relay("b", "x.b", "x.a", `waive = { self-trigger = "Fine." }`))),
		quiet(on("shop.paid", publish("shop.${data.kind}", "data"))),
		quiet(on("shop.paid", kindA, publish("shop.paid", `{ kind = "b" }`))),
		quiet(on("shop.paid", kindA, publish("shop.paid", `{ n = 1 }`))),
		quiet(on("shop.paid", "filter = data.n < 5", publish("shop.paid", "{ n = data.n + 1 }"))),
		quiet(on("shop.paid", publish("shop.paid", "{ n = data.n + 1 }", "when = data.n < 5"))),
		quiet(on("shop.paid", "idempotency_key = data.n", publish("shop.paid", "data"))),
	)
}

func TestSelfTriggerThroughRows(t *testing.T) {
	move := func(name, where, fields string) string { return trigger(name, tickets, "where = "+where, set(fields)) }
	forth := move("a", `row.state == "a"`, `state = "b"`)
	var crowd strings.Builder
	for i := range 50 {
		crowd.WriteString(move(fmt.Sprint("a", i), fmt.Sprintf(`row.state == "s%d"`, i), fmt.Sprintf(`state = "s%d"`, (i+1)%50)))
	}
	check(t, "self-trigger",
		ruleCase{routine(forth, move("b", `row.state == "b"`, `state = "a"`)), `update "u"`, "r.a wakes r.b wakes r.a."},
		ruleCase{routine(forth, move("b", `row.state == "b" && row.team == "x"`, `state = "a"`)), `update "u"`, ""},
		ruleCase{routine(move("a", `row.state == "a"`, `ref = now`), move("b", `row.state == "a"`, `team = now`)), `update "u"`, ""},
		ruleCase{routine(crowd.String()), `update "u"`, "... wakes r.a0."},
		quiet(routine(move("a", `row.state == "a"`, `tries = 1`))),
		quiet(routine(forth, move("b", `row.state == "b"`, `state = "c"`))),
		quiet(routine(forth, move("b", `row.state == "b" && row.tries < 3`, `state = "a", tries = row.tries + 1`))),
		quiet(routine(move("a", `row.state == "a" && row.tries < 3`, `state = "b", tries = row.tries + 1`), move("b", `row.state == "b"`, `state = "a"`))),
		quiet(routine(forth, trigger("b", tickets, `filter = data.actor.type == "user"`, `where = row.state == "b"`, set(`state = "a"`)))),
		quiet(routine(move("a", `row.state == "a" && row.team == "x"`, `state = "b"`), move("b", `row.state == "b"`, `state = "c"`),
			move("c", `row.state == "c" && row.team == "y"`, `state = "d"`), move("d", `row.state == "d"`, `state = "a"`))),
	)
}

func TestSelfTriggerThroughTheDaemon(t *testing.T) {
	check(t, "self-trigger",
		ruleCase{on(inbox, noop), `trigger "t"`, "data.actor.type"},
		quiet(filtered(inbox, `"data.payload.surface == 'page'"`)),
		quiet(filtered(inbox, `data.category == "watch"`)),
		quiet(filtered(inbox, `data.eventType == "bases.approval.decided"`)),
		quiet(on(inbox, `http "h" { url = "https://example.com" }`)),
		quiet(routine(trigger("t", tickets, noop))),
	)
}

func scheduled(attribute string) string {
	return `project "p" {}` + "\n" + routine(block(`cron "c"`, attribute, noop))
}

func TestUnevenSchedule(t *testing.T) {
	schedule := func(spec string) string { return scheduled(`schedule = "` + spec + `"`) }
	check(t, "uneven-schedule",
		ruleCase{schedule("*/45 * * * *"), "*/45", `gaps of 45 and 15 minutes. Use every = "45m"`},
		ruleCase{schedule("0 */5 * * *"), "*/5", "gaps of 5 and 4 hours"},
		ruleCase{schedule("*/7 * * * * *"), "*/7", "gaps of 7 and 4 seconds"},
		ruleCase{schedule("0 0 */2 * *"), "*/2", "each month"},
		quiet(schedule("*/15 */6 */1 */3 *")), quiet(schedule("5/20 9-17/5 * * *")), quiet(schedule("0,45 * * * *")), quiet(schedule("@daily")),
	)
}

func TestMissingTimezone(t *testing.T) {
	check(t, "missing-timezone",
		ruleCase{scheduled(`schedule = "@daily"`), `"@daily"`, ""},
		ruleCase{scheduled(`schedule = "*/5 * * * 1"`), `"*/5 * * * 1"`, ""},
		ruleCase{scheduled(`at = "2099-01-01T09:00:00"`), `"2099-01-01T09:00:00"`, ""},
		quiet(scheduled(`at = "2099-01-01T09:00:00-03:00"`)),
		quiet(scheduled(`schedule = "30 15 * * * *"`)), quiet(scheduled(`schedule = "0 */2 * * *"`)),
		quiet(scheduled(`schedule = "@hourly"`)), quiet(scheduled(`every = "1d"`)),
		quiet(scheduled("schedule = \"@daily\"\ntimezone = \"UTC\"")),
	)
}
