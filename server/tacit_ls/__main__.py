from tacit_ls.cli import main

main()
