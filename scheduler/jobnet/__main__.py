from jobnet.cli import main

main()
