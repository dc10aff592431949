from lmms_pl.apps.cli.main import main

if __name__ == "__main__":
    main()
