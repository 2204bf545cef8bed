from thalweg.cli import main

raise SystemExit(main())
