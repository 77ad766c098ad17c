package shop;

/** Takes its hook away when it is undeployed. */
public final class FixedCatalog extends Catalog {
    private static final long serialVersionUID = 1;

    @Override
    public void destroy() {
        Runtime.getRuntime().removeShutdownHook(saver);
        savePrices();
    }
}
