from token_lsp.cli import main

main()
