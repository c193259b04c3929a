from memory.cli.main import main

raise SystemExit(main())
