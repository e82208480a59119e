from calibration.training.train import main

if __name__ == "__main__":
    main()
