from fewruns.cli import main

main()
