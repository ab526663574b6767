"""Matte a camera as it runs, in a window: `live.py [CAMERA NUMBER or VIDEO]`.

It starts with no plate. Step out of view and press P to take one; Escape quits.
"""

import sys
import tkinter

import cv2
import numpy as np

from figureground.matting import Matter


def main(source: str = "0") -> None:
    camera = cv2.VideoCapture(int(source) if source.isdigit() else source)
    if not camera.isOpened():
        sys.exit(f"{source}: is not a camera or a video.")
    matter, frame = Matter(), None
    window, picture = tkinter.Tk(className="figureground"), tkinter.PhotoImage()
    tkinter.Label(window, image=picture).pack()

    def show_next() -> None:
        nonlocal frame
        is_read, shot = camera.read()
        if not is_read:
            window.destroy()
            return
        frame = cv2.cvtColor(shot, cv2.COLOR_BGR2RGB)
        result = matter.matte(frame).over(np.full_like(frame, (0, 177, 64)))
        picture.configure(data=b"P6 %d %d 255 " % result.shape[1::-1] + result.tobytes())
        window.after(1, show_next)

    def take_plate(_event: object) -> None:
        nonlocal matter
        matter = Matter(frame)

    window.bind("p", take_plate)
    window.bind("<Escape>", lambda _event: window.destroy())
    window.after(0, show_next)
    window.mainloop()


if __name__ == "__main__":
    main(*sys.argv[1:])
