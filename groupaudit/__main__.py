from groupaudit.cli import main

main()
