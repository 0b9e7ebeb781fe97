package expr

import "testing"

func TestString(t *testing.T) {
	for _, c := range []struct {
		e    *Expr
		want string
	}{
		{nil, ``},
		{Ref("data", "x-id", "0", "007", "a.b", "ação"), `data.x-id[0]["007"]["a.b"].ação`},
		{str("${a} %{b} $c \"q\" \\ \n\x1b"), `"$${a} %%{b} $c \"q\" \\ \n\u001b"`},
		{node(`{"a": [1, null], "for": {}, "b c": "x"}`), `{ a = [1, null], "for" = {}, "b c" = "x" }`},
		{op(OpAnd, op(OpOr, "row.a", "row.b"), op(OpNot, op(OpEqual, "row.c", 1))), `(row.a || row.b) && !(row.c == 1)`},
		{op(OpSubtract, op(OpSubtract, 1, 2), op(OpAdd, 3, op(OpMultiply, 4, op(OpNegate, "row.n")))), `1 - 2 - (3 + 4 * -row.n)`},
		{op(OpIndex, op(OpConditional, "row.a", "rows", `[]`), fn("length", "rows")), `(row.a ? rows : [])[length(rows)]`},
		{op(OpObject, `"a"`, 1, "row.k", op(OpList, "now")), `{ a = 1, (row.k) = [now] }`},
		{forEach("", "r", "rows", true, "r.id"), `[for r in rows : r.id]`},
		{forEach("i", "r", "rows", "r.ok", "i", "r.id"), `{ for i, r in rows : r.id => i if r.ok }`},
		{op(OpTemplate, `"R$"`, named(OpEscape, EscapeURL, "row.n"), `"."`), `"R\u0024${row.n}."`},
		{op(OpTemplate, "row.n"), `"${row.n}${""}"`},
		{ParseTemplate(`say "{{ data.a }}"`, InMessage), `"say \"{{ data.a }}\""`},
		{daemon(t, `!data.a=="1"&&(data.b includes "it's"||data.c!='')`), `"!(data.a == '1') && (data.b includes 'it\\'s' || data.c != '')"`},
	} {
		if got := c.e.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
