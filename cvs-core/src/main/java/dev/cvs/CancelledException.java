package dev.cvs;

/** The calling thread was interrupted. The operation has ended what it started, and the interrupt flag is set. */
public final class CancelledException extends CvsException {
    private static final long serialVersionUID = 1L;

    private CancelledException(InterruptedException cause) {
        super("interrupted", cause);
    }

    /** Sets the thread's interrupt flag again and returns the exception to throw. */
    public static CancelledException after(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new CancelledException(cause);
    }
}
