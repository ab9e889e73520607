from k29.cli import main

main()
