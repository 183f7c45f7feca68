from tamis._cli.main import main

main()
