from intent_gate.cli import main

main()
