-- One editing session in the project beside this file. The set-up is the manual's.
local e = dofile(vim.fs.dirname(arg[0]) .. "/editor.lua")
local jobs = "jobs/café.hcl"

vim.o.virtualedit = "onemore"
vim.lsp.config("ravi", { flags = { debounce_text_changes = 0 } })
vim.lsp.config("ravi", { before_init = function(params) params.capabilities.general.positionEncodings = { vim.env.ENCODING } end })
e.open(jobs)
e.equal(e.client().offset_encoding, vim.env.ENCODING, "the encoding")

local function holds(text, part)
  assert(text:find(part, 1, true), ("%q has no %q"):format(text, part))
end

-- Findings come as one types, mark the right text, and go.
local function finds(old, new, want)
  e.trying(function()
    e.type(old, new)
    e.await_findings(want)
  end)
  e.await_findings({})
end
finds("row.título, var", "row.titulo, var", { "café.hcl compile: row.titulo" })
finds('açúcar", row.título', 'ac\u{327}u\u{301}car", row.nada', { "café.hcl compile: row.nada" })
finds("data.customer.name", "data.cliente", { "café.hcl absent-field: data.cliente" })
finds('shell "moer"', 'shell "moído"', { "café.hcl compile: step.moer.stdout" })
e.open("main.hcl")
finds('field "título"', 'field "nome"', {
  'café.hcl compile: row.título', 'café.hcl compile: título = "é 🎉 ${step.moer.stdout}"',
  'café.hcl compile: título = "🥐 pão é ${data.customer.name}"',
})
e.open("main.test.hcl")
finds("primeiro.status", "primeiro.estado", { "main.test.hcl compile: row.primeiro.estado" })
e.open("new/unsaved.hcl")
finds("", "rotina {}", { "unsaved.hcl compile: rotina" })
vim.cmd("bwipeout!")

-- Completion, mostly in text that does not parse.
local function offers(old, new, want)
  e.trying(function()
    e.type(old, new)
    e.equal(e.completions(), want, new)
  end)
end
local function offers_among(old, new, wanted, unwanted)
  e.trying(function()
    e.type(old, new)
    local labels, items = e.completions()
    for _, label in ipairs(wanted) do assert(items[label], ("%s: no %s in %s"):format(new, label, vim.inspect(labels))) end
    for _, label in ipairs(unwanted) do assert(not items[label], ("%s: %s is offered"):format(new, label)) end
  end)
end
local fields = { "título", "status", "id", "version", "created_at", "updated_at" }
e.open("main.test.hcl")
offers('primeiro.status == "pronto" }', "‸", { "primeiro" })
offers('status == "pronto" }', "‸", fields)
offers("balcão.servir.moer", "‸", { "balcão.servir.moer", "balcão.abrir.luz", "notifier.pager.page" })
offers_among("  assert", "  ‸\n  assert", { "emit", "advance", "start" }, { "trigger" })
e.open(jobs)
offers_among("routine", "rou‸\nroutine", { "routine", "base", "variable" }, { "trigger" })
offers_among('every  = "15m"', "ev‸", { "every", "catch_up", "shell" }, { "covers", "topic" })
offers('every  = "15m"', 'catch_up = "‸', { "latest", "all", "none" })
offers_among('every  = "15m"', "catch_up = ‸", { '"latest"' }, {})
offers_among("local.orders", '"‸', { "shop.order.placed", "ravi.inbound.reaction" }, {})
offers('customer.name}" }', "‸", { "id", "total", "customer" })
offers('name}" }', "‸", { "name" })
offers("local.orders", '"ravi.inbound.reaction"\n    filter = data.‸', { "targetMessageId", "emoji", "senderId" })
offers('status == "novo"', "‸", fields)
offers('== "novo"', '== "‸', { "novo", "pronto" })
offers("título, var.região]", "‸", fields)
offers('status = "pronto", título', "‸", { "título", "status" })
offers('moer.stdout}" }', "‸", { "moer" })
offers('stdout}" }', "‸", { "stdout", "json", "exit_code" })
offers("região]", "‸", { "região" })
offers("local.zone", "local.‸", { "zone", "orders" })
offers("base  = base.pedidos", "base = base.‸", { "pedidos" })
offers("trigger.servir]", "trigger.‸", { "anotar", "servir" })
offers("timezone = local.zone", "on_error = notifier.‸", { "pager" })
offers('shell "luz" {', 'prompt "p" {\n      agent = agent.‸\n', { "barista" })
offers("Pedidos do", "row.‸", {})
offers_among("var.região]", "up‸", { "upper", "format", "row", "data", "var" }, { "rows", "alert", "secret", "calls" })
offers_among('command = "touch', 'argv = [‸"', { "now", "run" }, { "data", "row" })
e.trying(function()
  e.type("row.título, var", "row.tí‸t, var")
  e.accept("status")
  holds(e.text(), '"😀😀 açúcar", row.status, var')
end)
e.await_findings({})

-- Hover.
local function says(marked, part)
  e.at(marked)
  holds(e.hover(), part)
end
says("wh‸ere", "where: condition\nWhich rows match.")
says("row.‸título, var", "row.título: text")
says("row.st‸atus", "One of: novo, pronto.")
says("customer.nam‸e", "data.customer.name: string")
says("var.‸região", "Onde ☕ é servido.")
says('"30 9 ‸* * *"', "Next ticks in Asia/Tokyo:")
e.equal(select(2, e.hover():gsub("09:30:00 %+09:00", "")), 5, "the ticks")
e.trying(function()
  e.type("timezone = local.zone", "")
  says("sch‸edule", "09:30:00 -03:00")
end)

-- Go to definition.
local function leads(marked, want)
  e.at(marked)
  e.equal(e.definition(), want, marked)
  e.open(jobs)
end
leads("row.‸título, var", 'main.hcl título" { type = "text" }')
leads("var.‸região", 'main.hcl região" {')
leads("ba‸se.pedidos", 'main.hcl pedidos" {')
leads("local.‸zone", 'main.hcl zone   = "Asia/Tokyo"')
leads("customer.‸name", 'main.hcl customer.name" { type = "string" }')
leads("step.‸moer", 'café.hcl moer" {')
leads("trigger.‸servir", 'café.hcl servir" {')

-- Formatting.
local tidy = e.text()
e.type('argv = ["echo", "😀😀 açúcar", row', 'argv=["echo",   "😀😀 ac\u{327}úcar" ,row')
e.type("  sweep", "sweep")
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "", "" })
vim.lsp.buf.format({ timeout_ms = tonumber(vim.env.PATIENCE_MS) })
e.equal(e.text(), tidy, "the formatted text")

-- Quick fixes. After each, the saved project passes the command line's checks.
local function fixes(title, findings)
  e.await_findings(findings)
  e.fix(title)
  e.await_findings({})
  vim.cmd("silent wall")
  local result = vim.system({ "ravi", "validate", "--strict" }):wait()
  assert(result.code == 0, title .. ": " .. result.stdout .. result.stderr)
end
e.type("row.título, var", "row.‸titulo, var")
fixes("Change titulo to título", { "café.hcl compile: row.titulo" })
e.type("customer.name", "‸costumer.name")
fixes("Change costumer to customer", { "café.hcl absent-field: data.costumer.name" })
e.type('{ status = "pronto"', '{ ‸stauts = "pronto"')
fixes("Change stauts to status", { 'café.hcl compile: stauts = "pronto"' })
e.type('\n\n  sweep "drain" {\n    covers = [trigger.servir]\n    every  = "15m"\n  }', "")
e.at('trigger "‸servir"')
fixes("Add a sweep that repeats this trigger", { 'café.hcl missing-sweep: trigger "servir"' })
e.equal(e.text(), tidy, "the text after the fixes")

-- A trigger that reads its event cannot be repeated.
local own_step, waive = "Add a sweep with a step for you to write", "Waive missing-sweep: losing an event does no harm"
for _, title in ipairs({ own_step, waive }) do
  e.trying(function()
    e.type('    waive = { missing-sweep = "O cliente pede de novo 🙋🏽." }\n', "")
    e.at('‸trigger "anotar"')
    e.equal(e.fixes(), { own_step, waive }, "the fixes")
    fixes(title, { 'café.hcl missing-sweep: trigger "anotar"' })
  end)
end

e.open("main.hcl")
e.type("  on_error = notifier.pager\n", "")
e.open(jobs)
e.at('cron "‸abrir"')
local unheard = {
  'café.hcl missing-on-error: cron "abrir"', 'café.hcl missing-on-error: sweep "drain"',
  'café.hcl missing-on-error: trigger "anotar"', 'café.hcl missing-on-error: trigger "servir"',
}
e.trying(function()
  e.await_findings(unheard)
  e.fix("Set on_error = notifier.pager on the cron")
  e.await_findings(vim.list_slice(unheard, 2))
end)
e.at('cron "‸abrir"')
fixes('Set on_error = "notify-session:ops" on the project', unheard)

io.stdout:write("done\n")
