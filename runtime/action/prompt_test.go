package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"ravi/runtime/bus"
	"ravi/schema"
	"ravi/schema/expr"
)

// inbox is a daemon that keeps what it is sent.
type inbox struct {
	session, payload  string
	ids, awaited      []string
	sendErr, awaitErr error
}

func (d *inbox) Send(_ context.Context, session string, payload []byte, id string) (string, error) {
	d.session, d.payload, d.ids = session, string(payload), append(d.ids, id)
	return fmt.Sprint("receipt-", len(d.ids)), d.sendErr
}

func (d *inbox) Await(_ context.Context, receipt string) error {
	d.awaited = append(d.awaited, receipt)
	return d.awaitErr
}

func withDaemon(t *testing.T) (*Runner, *inbox) {
	c, daemon := configFor(t.TempDir()), &inbox{}
	c.Daemon = daemon
	return open(t, c), daemon
}

func prompt(p schema.Prompt) Request {
	if p.Message == nil {
		p.Message = text("Look.")
	}
	req := request(schema.Step{Prompt: &p})
	req.Scope.Now = time.Date(2027, 3, 2, 1, 5, 0, 0, time.UTC)
	return req
}

func TestPromptsOnTheWire(t *testing.T) {
	t.Parallel()
	r, daemon := withDaemon(t)
	const data = `{"id":12345678901234567890,"who":"<Zé>"}`
	const trigger = `"deliveryBarrier":"after_task","deliveryBarrierSource":"inferred","_trigger":true,"_triggerId":"0a1b2c3d"}`
	const calm = `"deliveryBarrier":"after_response","deliveryBarrierSource":"default",`
	chat := schema.Chat{Channel: "slack", AccountID: "A", ChatID: "C"}
	notice := func(req Request) Request {
		req.Notice = true
		return req
	}
	for _, c := range []struct {
		req  Request
		want string
	}{
		{
			triggered(prompt(schema.Prompt{}), data),
			`{"prompt":"[Trigger: New order]\nEvent: shop.paid\nData: {\n  \"id\": 12345678901234567890,\n  \"who\": \"<Zé>\"\n}\n\nLook.",` + trigger,
		},
		{
			triggered(prompt(schema.Prompt{Message: expr.ParseTemplate("From {{data.who}}", expr.InMessage), FromCatalog: true}), data),
			`{"prompt":"[Trigger: New order]\nEvent: shop.paid\n\nFrom <Zé>\n\n` + dataNotice + `",` + trigger,
		},
		{
			prompt(schema.Prompt{ReplyTo: chat}),
			`{"prompt":"[Cron: orders.ship 01/03/2027, 22:05]\nLook.",` + calm + `"source":{"channel":"slack","accountId":"A","chatId":"C"},"_cron":true,"_jobId":"0a1b2c3d"}`,
		},
		{notice(prompt(schema.Prompt{ReplyTo: chat})), `{"prompt":"Look.",` + calm + `"_cron":true,"_jobId":"0a1b2c3d","_cronOnError":true}`},
		{notice(triggered(prompt(schema.Prompt{}), data)), `{"prompt":"Look.",` + calm + `"_trigger":true,"_triggerId":"0a1b2c3d","_triggerOnError":true}`},
	} {
		stdout(t, r, c.req)
		equal(t, daemon.payload, c.want)
	}
}

func TestSessionNamesAndWhenTheAgentIsNamed(t *testing.T) {
	t.Parallel()
	r, daemon := withDaemon(t)
	template := func(s string) *expr.Expr { return expr.ParseTemplate(s, expr.InSession) }
	longest := strings.Repeat("a", 60) + "-z-s"
	for _, c := range []struct {
		prompt         schema.Prompt
		session, agent string
	}{
		{schema.Prompt{}, "main", ""},
		{schema.Prompt{Isolated: true}, "main-trigger-new-order", ""},
		{schema.Prompt{Agent: "Desk_Clerk"}, "desk-clerk", "Desk_Clerk"},
		{schema.Prompt{Agent: "clerk", Isolated: true}, "clerk-trigger-new-order", "clerk"},
		{schema.Prompt{Agent: "clerk", Session: text("Ops_Room")}, "Ops_Room", ""},
		{schema.Prompt{Agent: "clerk", Session: text("main")}, "main", ""},
		{schema.Prompt{Agent: "clerk", Session: template("Chat {{data.who}}")}, "chat-z-s", ""},
		{schema.Prompt{Session: template(strings.Repeat("a", 60) + "-{{data.who}}")}, longest, ""},
		{schema.Prompt{Session: template(strings.Repeat("a", 61) + "-{{data.who}}")}, strings.Repeat("a", 55) + "-" + schema.Digest([]byte("a" + longest))[:8], ""},
	} {
		stdout(t, r, triggered(prompt(c.prompt), `{"who":"Zé@s"}`))
		equal(t, daemon.session, c.session)
		equal(t, expr.Raw(daemon.payload).Get("_agentId").String(), c.agent)
	}
	daemon.ids = nil
	for _, session := range []*expr.Expr{template("a-{{data.gone}}"), template("a-{{data.nothing}}"), template("{{data.odd}}"), escaped(expr.EscapeToken, expr.Ref("data", "gone"))} {
		result := r.Run(t.Context(), triggered(prompt(schema.Prompt{Session: session}), `{"nothing":null,"odd":"!!"}`))
		expect(t, result, failed, "does not resolve")
		equal(t, result.Unresolved, true)
	}
	expect(t, r.Run(t.Context(), prompt(schema.Prompt{Session: text("a.b")})), failed, "not one plain word")
	equal(t, len(daemon.ids), 0)
}

func TestPromptDelivery(t *testing.T) {
	t.Parallel()
	r, daemon := withDaemon(t)
	req := prompt(schema.Prompt{})
	req.Progress = func(p Progress) { daemon.awaited = append(daemon.awaited, "told "+p.Receipt) }
	daemon.awaitErr = fmt.Errorf("%w: it expired", bus.ErrNotDelivered)
	expect(t, r.Run(t.Context(), req), retryable, "it expired")
	daemon.awaitErr = errors.New("connection lost")
	expect(t, r.Run(t.Context(), req), unknown, "connection lost")
	daemon.awaitErr, req.Receipt = nil, "receipt-2"
	expect(t, r.Run(t.Context(), req), succeeded, "")
	equal(t, strings.Join(daemon.awaited, ","), "told receipt-1,receipt-1,told receipt-2,receipt-2,receipt-2")
	equal(t, len(daemon.ids) == 2 && daemon.ids[0] != daemon.ids[1], true)

	daemon.sendErr, req.Receipt = bus.ErrNotDelivered, ""
	expect(t, r.Run(t.Context(), req), retryable, "not delivered")
	expect(t, newRunner(t).Run(t.Context(), req), failed, "nowhere to go")
}

func TestLocalAgent(t *testing.T) {
	t.Parallel()
	r := newRunner(t, "RAVI_SECRET_KEY=sesame")
	req := triggered(prompt(schema.Prompt{Agent: "clerk", Message: join(text("Read "), escaped(expr.EscapeJSON, expr.Ref("data", "who")))}), `{"who":"a\nb"}`)
	req.Agent = &schema.Agent{Argv: []string{"sh", "-c", "echo $RAVI_SESSION $KEY; cat"}, Env: schema.Exprs{"KEY": expr.Ref("secret", "KEY")}}
	equal(t, stdout(t, r, req), "clerk [secret KEY]\nRead \"a\\nb\"\n\n"+dataNotice)

	req.Agent, req.Unread = &schema.Agent{Argv: []string{"echo", silentMark}}, true
	equal(t, r.Run(t.Context(), req).Output.Silent(), true)

	req.Agent = &schema.Agent{Argv: []string{"sleep", "600"}, Timeout: schema.Duration(time.Second)}
	expect(t, r.Run(t.Context(), req), unknown, "timed out after 1s")
}
