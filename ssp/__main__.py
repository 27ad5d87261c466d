from ssp.cli import main

main()
