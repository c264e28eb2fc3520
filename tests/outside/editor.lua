-- Drives `rulec --lsp` from Neovim, set up as the docs say: nvim -l editor.lua SETUP FILE STEPS
--
-- STEPS is a JSON list. Each step gives the buffer a `text` and perhaps sends a `method` at a `row` and a
-- byte `column`. A line of JSON answers each with the result and the diagnostics, in Neovim's own positions.

dofile(arg[1])
vim.cmd.edit(vim.fn.fnameescape(arg[2]))
assert(vim.wait(20000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end), "no server started")
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

for _, step in ipairs(vim.json.decode(table.concat(vim.fn.readfile(arg[3])))) do
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(step.text, "\n"))
  local line = vim.api.nvim_buf_get_lines(0, step.row, step.row + 1, true)[1]
  -- The server publishes diagnostics before it answers a later request.
  local reply = assert(client:request_sync("textDocument/" .. step.method, {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    position = { line = step.row, character = vim.str_utfindex(line, client.offset_encoding, step.column) },
    options = { tabSize = 2, insertSpaces = true },
  }, 20000, vim.api.nvim_get_current_buf()))
  assert(not reply.err, vim.inspect(reply.err))
  if step.method == "formatting" then
    vim.lsp.util.apply_text_edits(reply.result, vim.api.nvim_get_current_buf(), client.offset_encoding)
  end
  io.write(vim.json.encode({
    result = reply.result or vim.NIL,
    diagnostics = vim.diagnostic.get(0),
    text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n"),
  }), "\n")
end
