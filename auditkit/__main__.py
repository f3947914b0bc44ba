from auditkit.cli.main import main

main()
