-- Uses Ferrule through Neovim's own commands, and prints what Neovim then holds, as JSON.

---@param what string
---@param is_done fun(): boolean?
local function wait_for(what, is_done)
  assert(vim.wait(30000, function() return is_done() or false end), "waited in vain for " .. what)
end

---@return string[]
local function errors()
  local found = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  return vim.tbl_map(function(it) return it.message end, found)
end

---@return table<string, any>
local function session()
  local seen = {}
  wait_for("diagnostics", function() return #errors() > 0 end)
  seen.errors = errors()

  vim.api.nvim_win_set_cursor(0, { 5, 7 })
  vim.lsp.buf.code_action({ apply = true })
  wait_for("the fix", function() return #errors() == 0 end)

  vim.api.nvim_win_set_cursor(0, { 4, 0 })
  vim.lsp.buf.rename("flash")
  wait_for("the rename", function() return vim.fn.getline(4):find("flash") ~= nil end)
  vim.cmd("silent wall")

  vim.api.nvim_win_set_cursor(0, { 1, 21 })
  vim.lsp.buf.definition()
  wait_for("the board's API", function() return vim.fn.expand("%:t") == "machine.pyi" end)
  seen.definition = vim.fn.getline(".")
  return seen
end

local ok, result = pcall(session)
io.stdout:write(vim.json.encode(result))
vim.cmd(ok and "qall!" or "cquit")
