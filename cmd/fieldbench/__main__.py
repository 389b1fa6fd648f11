from fieldbench.cli import main

main()
