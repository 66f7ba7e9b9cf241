local M = {}

function M.check()
  vim.health.start('token-lsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  local cmd = vim.lsp.config.token_lsp.cmd
  if type(cmd) ~= 'table' or vim.fn.executable(cmd[1]) == 0 then
    return vim.health.error('token-lsp is not on PATH', "Install it, or set `cmd` with vim.lsp.config('token_lsp', …)")
  end
  if not vim.lsp.is_enabled or vim.lsp.is_enabled('token_lsp') then
    vim.health.ok(('%d server(s) running'):format(#vim.lsp.get_clients({ name = 'token_lsp' })))
  else
    vim.health.warn('The server is not enabled', "Add vim.lsp.enable('token_lsp') to your config")
  end
  local doctor = vim.tbl_map(function(word)
    return word == 'serve' and 'doctor' or word
  end, vim.list_slice(cmd, 1, vim.fn.index(cmd, 'serve') + 1))
  local result = vim.system(doctor, { text = true }):wait(30000)
  if result.code == 0 then
    vim.health.info(result.stdout)
  else
    vim.health.error('`token-lsp doctor` failed', result.stderr)
  end
end

return M
