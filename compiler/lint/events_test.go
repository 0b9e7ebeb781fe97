package lint_test

import "testing"

func filtered(topic, filter string) string { return on(topic, "filter = "+filter, noop) }

func TestAbsentField(t *testing.T) {
	check(t, "absent-field",
		ruleCase{filtered(reaction, `data.chatId == "x"`), "data.chatId", "carries data.targetMessageId, data.emoji, data.senderId."},
		ruleCase{filtered(reaction, `"data.emoji includes 'x' && data.chatId == 'x'"`), "data.chatId", "never sends"},
		ruleCase{filtered(reaction, `data.emojy == "x"`), "data.emojy", "Did you mean data.emoji?"},
		ruleCase{filtered(reaction, `data.emoji.name == "x"`), "data.emoji.name", ""},
		ruleCase{filtered(inbox, `data.baseSlug == "x"`), "data.baseSlug", "Did you mean data.payload.baseSlug?"},
		ruleCase{filtered(inbox, `has(data.payload.row.body)`), "data.payload.row.body", ""},
		ruleCase{filtered("shop.paid", `data.customer.age > 1`), "data.customer.age", "carries data.customer.name."},
		ruleCase{on(mail, `prompt "p" { message = "See {{ data.subject }}" }`), "data.subject", "data.mail.subject"},
		ruleCase{on(reaction, `idempotency_key = data.messageId`, noop), "data.messageId", ""},
		ruleCase{routine(trigger("t", tickets, `filter = data.payload.row.values.stat == "x"`, noop)), "data.payload.row.values.stat", `"state"`},
		quiet(routine(trigger("t", tickets, `filter = data.payload.row.values.state == "x"`, noop))),
		quiet(filtered("shop.paid", `data.items[0].sku == "a" && data.meta.any.thing == 1 && has(data.customer)`)),
		quiet(filtered(mail, `data.mail.from[0].address == "a"`)),
		quiet(filtered("ravi.watch.github.release.published", `data.payload.tag == "v1"`)),
		quiet(filtered("ravi.inbound.*", `data.chatId == "x"`)),
		quiet(on(mail, `prompt "p" {}`)),
		quiet(on(reaction, shell(`command = "cat"`, `stdin = jsonencode(data)`))),
		quiet(block(`topic "ravi.inbound.reaction"`, `field "chatId" { type = "string" }`)+filtered(reaction, `data.chatId == "x"`)),
	)
}

func TestUnlistedField(t *testing.T) {
	const buttons = "ravi.inbound.interaction"
	check(t, "unlisted-field",
		ruleCase{filtered(buttons, `data.blockID == "x"`), "data.blockID", "Did you mean data.blockId?"},
		quiet(filtered(buttons, `has(data.viewId) && data.viewId == "x"`)),
		quiet(filtered(buttons, `data.selectedOption.value == "x"`)),
		quiet(filtered(inbox, `data.payload.row.values.topic_id[0] == "x"`)),
		quiet(`topic "free" { closed = false }`+"\n"+filtered("free", `data.anything == 1`)),
	)
}

func TestUnknownTopic(t *testing.T) {
	check(t, "unknown-topic",
		ruleCase{on("whatsapp.*.reaction", noop), `"whatsapp.*.reaction"`, `Use "ravi.inbound.reaction"`},
		ruleCase{on("ravi.inbound.reacton", noop), `"ravi.inbound.reacton"`, `Did you mean "ravi.inbound.reaction"?`},
		ruleCase{on("ravi.inbund.>", noop), `"ravi.inbund.>"`, ""},
		ruleCase{on("shop.paid.late", noop), `"shop.paid.late"`, ""},
		quiet(on("shop.paid", noop)), quiet(on("shop.>", noop)), quiet(on("ravi.inbound.*", noop)),
		quiet(on("ravi.*.cli.contacts.*", noop)), quiet(on("ravi.task.t1.event", noop)),
	)
}

func TestImpossibleCondition(t *testing.T) {
	where := func(base, condition string) string {
		return routine(hourly("base = base."+base, "where = "+condition, noop))
	}
	check(t, "impossible-condition",
		ruleCase{where("posts", `row.title != "" && row.status == "aproved"`), `row.status == "aproved"`, `Did you mean "approved"?`},
		ruleCase{where("posts", `row.status == "new" && row.status == "asked"`), `row.status == "asked"`, "rules out"},
		ruleCase{where("posts", `row.status != "new" && "new" == row.status`), `"new" == row.status`, "rules out"},
		ruleCase{where("posts", `contains(["new", "asked"], row.status) && row.status == "approved"`), `row.status == "approved"`, ""},
		ruleCase{where("posts", `row.msg_ids == "a"`), `row.msg_ids == "a"`, "contains(row.msg_ids"},
		ruleCase{where("tickets", `row.tries == "3"`), `row.tries == "3"`, "is a number"},
		ruleCase{where("tickets", `row.tries > 5 && 5 >= row.tries`), `5 >= row.tries`, ""},
		ruleCase{where("tickets", `row.done && !row.done`), `!row.done`, ""},
		ruleCase{filtered("ravi.task.*.event", `data.event.type == "task.completed"`), `data.event.type == "task.completed"`, "task.done"},
		ruleCase{filtered("shop.paid", `"data.kind == 'a' && data.kind == 'b'"`), `"data.kind == 'a' && data.kind == 'b'"`, ""},
		quiet(where("posts", `row.status == "new" || row.status == "asked"`)),
		quiet(where("posts", `row.status != "new" && row.status != "asked"`)),
		quiet(where("posts", `row.status == null`)),
		quiet(where("posts", `!(row.status == "new" && row.status == "asked")`)),
		quiet(where("posts", `row.status == "new" && (row.status == "asked" || row.title == "x")`)),
		quiet(where("tickets", `row.tries >= 5 && row.tries <= 5`)),
		quiet(where("tickets", `row.tries == 1 && row.tries == 1.0`)),
		quiet(where("tickets", `row.extra == 3 && row.state == row.team`)),
		quiet(filtered("shop.paid", `"data.n == '3' && data.n startsWith '3'"`)),
		quiet(filtered("shop.paid", `data.kind && data.n > "3"`)),
		quiet(filtered("ravi.chats.pending", `"data.isGroup == 'true'"`)),
	)
}

func TestEmojiEquality(t *testing.T) {
	check(t, "emoji-equality",
		ruleCase{filtered(reaction, `"👍🏽" == data.emoji`), `"👍🏽" == data.emoji`, `strcontains(data.emoji, "👍")`},
		ruleCase{filtered(reaction, `data.emoji == "👍" || data.emoji == "👍🏻"`), `data.emoji == "👍"`, ""},
		ruleCase{filtered(reaction, `contains(["❤️"], data.emoji)`), `contains(["❤️"], data.emoji)`, ""},
		ruleCase{filtered(reaction, `"data.emoji == '👍'"`), `"data.emoji == '👍'"`, "includes '👍'"},
		quiet(filtered(reaction, `"data.emoji includes '👍'"`)),
		quiet(filtered(reaction, `data.emoji != ""`)),
		quiet(filtered(reaction, `substr(data.emoji, 0, 1) == "👍"`)),
		quiet(filtered(reaction, `contains(["👍", "👍️", "👍🏻", "👍🏼", "👍🏽", "👍🏾", "👍🏿"], data.emoji)`)),
		quiet(filtered("ravi.inbound.interaction", `data.value == "👍"`)),
		quiet(filtered("ravi.inbound.reply", `data.text == "é"`)),
	)
}

func TestUntrustedText(t *testing.T) {
	prompt := func(topic, message string) string { return on(topic, `prompt "p" { message = "`+message+`" }`) }
	check(t, "untrusted-text",
		ruleCase{prompt("ravi.inbound.reply", "Do {{data.text}}"), "data.text", "${data.text}"},
		ruleCase{prompt("shop.paid", "Greet {{data.customer}}"), "data.customer", ""},
		ruleCase{prompt(inbox, "Do {{data.payload.row.values.title}}"), "data.payload.row.values.title", ""},
		quiet(prompt(mail, "Read {{data.mail.messageId}} on {{topic}}")),
		quiet(on(mail, `prompt "p" {}`)),
		quiet(on(inbox, block(`prompt "p"`, `message = "Go"`, `session = "issue-{{data.payload.row.values.topic_id.0}}"`))),
	)
}

func TestLossyCooldown(t *testing.T) {
	const reads, drop = `shell "s" { argv = ["echo", data.kind] }`, `on_cooldown = "drop"`
	check(t, "lossy-cooldown",
		ruleCase{on("shop.paid", `cooldown = "1s"`, drop, reads), `"drop"`, "reads data.kind"},
		ruleCase{on("shop.paid", `cooldown = "6s"`, drop, noop), `"drop"`, "dropped for 6s"},
		ruleCase{on("shop.paid", `debounce = "6s"`, shell(`script = "event.py"`)), `"6s"`, "RAVI_TRIGGER_DATA_FILE"},
		quiet(on("shop.paid", `cooldown = "1h"`, reads)),
		quiet(on("shop.paid", `cooldown = "5s"`, drop, `filter = data.n > 1`, noop)),
		quiet(on("shop.paid", `cooldown = "1h"`, `on_cooldown = "latest"`, noop)),
		quiet(on("shop.paid", `debounce = "1m"`, `group = data.kind`, reads)),
	)
}

func TestUncorrelatedApproval(t *testing.T) {
	const dm = `shell "s" { argv = ["ravi", "whatsapp", "dm", "send", "lia", "Yes?", "--account", "a"] }`
	answer := trigger("t", `topic = "`+reaction+`"`, `shell "use" { argv = ["echo", data.targetMessageId] }`, dm)
	check(t, "uncorrelated-approval",
		ruleCase{on("ravi.inbound.pollVote", noop), `"ravi.inbound.pollVote"`, "data.pollMessageId"},
		ruleCase{routine(hourly(dm), answer), "dm", "returns no message id"},
		ruleCase{routine(hourly(tickets, dm, set("ref = step.s.json.messageId"))), "dm", ""},
		quiet(routine(answer)),
		quiet(routine(hourly(dm))),
		quiet(routine(hourly(dm, `shell "ask" { command = "ravi whatsapp group send g Yes? --json" }`), answer)),
		quiet(on(reaction, `prompt "p" { message = "Find {{data.targetMessageId}}" }`)),
		quiet(on(reaction, shell(`script = "event.py"`))),
		quiet(on(reaction, shell(`command = "bun /srv/approve.ts"`))),
	)
}
