-- Uses Ferrule through Neovim's own commands, and prints what Neovim then holds, as JSON.
-- SESSION names the session to go through.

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

local sessions = {}

---@return table<string, any>
function sessions.python()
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

---@return table<string, any>
function sessions.lua()
  wait_for("diagnostics", function() return #vim.diagnostic.get(0) > 0 end)
  local serious = vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
  local flagged = vim.tbl_map(function(it) return it.message:match("`(.-)`") end, serious)

  -- A server is started, if at all, by a callback that opening the file has queued.
  vim.cmd.edit(vim.env.MYVIMRC)
  local has_settled = false
  vim.schedule(function() has_settled = true end)
  wait_for("the queue", function() return has_settled end)
  return { flagged = flagged, servers_of_the_configuration = #vim.lsp.get_clients({ _uninitialized = true }) - 1 }
end

---@return string[] totals at the breakpoint, after a step, and after a step back
function sessions.debugging()
  local dap = require("dap")
  local totals = {}
  vim.api.nvim_win_set_cursor(0, { 2, 0 })
  dap.toggle_breakpoint()
  for stop, move in ipairs({ { dap.continue, 2 }, { dap.step_over, 3 }, { dap.step_back, 2 } }) do
    move[1]()
    wait_for("line " .. move[2], function()
      local session = dap.session()
      return session and session.stopped_thread_id and (session.current_frame or {}).line == move[2]
    end)
    dap.session():evaluate("total", function(_, answer) totals[stop] = answer.result end)
    wait_for("the value", function() return totals[stop] ~= nil end)
  end
  return totals
end

local ok, result = pcall(sessions[vim.env.SESSION])
io.stdout:write(vim.json.encode(result))
vim.cmd(ok and "qall!" or "cquit")
