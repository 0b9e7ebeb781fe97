-- What a person does in Neovim. Columns here are Neovim's own, in bytes, so each
-- check also proves the conversion to and from the negotiated encoding.
local M = {}

function M.equal(got, want, what)
  if not vim.deep_equal(got, want) then
    error(("%s: got %s, want %s"):format(what, vim.inspect(got), vim.inspect(want)), 2)
  end
end

function M.await(what, want, look)
  vim.wait(tonumber(vim.env.PATIENCE_MS), function() return vim.deep_equal(look(), want) end, 5)
  M.equal(look(), want, what)
end

function M.client() return vim.lsp.get_clients({ bufnr = 0, name = "ravi" })[1] end

function M.open(path)
  vim.api.nvim_set_current_buf(vim.fn.bufadd(path))
  M.await("the server of " .. path, true, function() return M.client() ~= nil end)
end

function M.text() return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") end

local function write(text) vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, "\n")) end

local function put_cursor(offset)
  local lines = vim.split(M.text():sub(1, offset), "\n")
  vim.api.nvim_win_set_cursor(0, { #lines, #lines[#lines] })
end

local function unmarked(marked)
  local at = marked:find("‸", 1, true) or 1
  return (marked:gsub("‸", "")), at - 1
end

local function find(part)
  return assert(M.text():find(part, 1, true), "the buffer has no " .. part)
end

-- Puts the cursor at the ‸ of some text.
function M.at(marked)
  local part, offset = unmarked(marked)
  put_cursor(find(part) - 1 + offset)
end

-- Types over some text, and leaves the cursor at the ‸.
function M.type(old, marked)
  local text, start, new, offset = M.text(), find(old), unmarked(marked)
  write(text:sub(1, start - 1) .. new .. text:sub(start + #old))
  put_cursor(start - 1 + offset)
end

-- Does something, and then takes back what it typed.
function M.trying(work)
  local buffer, text = vim.api.nvim_get_current_buf(), M.text()
  work()
  vim.api.nvim_set_current_buf(buffer)
  write(text)
end

local function request(method, params)
  local reply = assert(M.client():request_sync(method, params, tonumber(vim.env.PATIENCE_MS), 0))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

local function here() return vim.lsp.util.make_position_params(0, M.client().offset_encoding) end

-- Each finding of every file, as "file rule: the text that it marks".
function M.findings()
  local all = {}
  for _, d in ipairs(vim.diagnostic.get()) do
    local marked = "(not open)"
    if vim.api.nvim_buf_is_loaded(d.bufnr) then
      local ok, lines = pcall(vim.api.nvim_buf_get_text, d.bufnr, d.lnum, d.col, d.end_lnum, d.end_col, {})
      marked = ok and table.concat(lines, "\n") or "(stale)"
    end
    table.insert(all, ("%s %s: %s"):format(vim.fs.basename(vim.api.nvim_buf_get_name(d.bufnr)), d.code, marked))
  end
  table.sort(all)
  return all
end

function M.await_findings(want) M.await("the findings", want, M.findings) end

function M.completions()
  local labels, items = {}, {}
  for _, item in ipairs(request("textDocument/completion", here()).items) do
    table.insert(labels, item.label)
    items[item.label] = item
  end
  return labels, items
end

function M.accept(label)
  local _, items = M.completions()
  vim.lsp.util.apply_text_edits({ items[label].textEdit }, vim.api.nvim_get_current_buf(), M.client().offset_encoding)
end

function M.hover()
  local hover = request("textDocument/hover", here())
  return hover and hover.contents.value or ""
end

-- Jumps to the definition, and returns the file with the rest of the line from the cursor.
function M.definition()
  local locations = request("textDocument/definition", here())
  vim.lsp.util.show_document(assert(locations and locations[1], "no definition"), M.client().offset_encoding, { focus = true })
  return vim.fn.expand("%:t") .. " " .. vim.api.nvim_get_current_line():sub(vim.fn.col("."))
end

function M.fixes()
  local params = vim.lsp.util.make_range_params(0, M.client().offset_encoding)
  params.context = { diagnostics = {} }
  local titles, actions = {}, {}
  for _, action in ipairs(request("textDocument/codeAction", params) or {}) do
    table.insert(titles, action.title)
    actions[action.title] = action
  end
  return titles, actions
end

function M.fix(title)
  local titles, actions = M.fixes()
  assert(actions[title], ("no %q among %s"):format(title, vim.inspect(titles)))
  vim.lsp.util.apply_workspace_edit(actions[title].edit, M.client().offset_encoding)
end

return M
