from tokenarena.cli import main

main()
