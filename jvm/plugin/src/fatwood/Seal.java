package fatwood;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Hides a secret from whoever reads Spark's RPC. An executor makes one of these and sends its public key with its
 * question. The driver answers with a public key of its own, and the secret under the key that the two agree on.
 *
 * <p>P-256 and AES-128-GCM, because Java 8 has no X25519, and its early releases allow no longer key.
 */
public final class Seal {
    private static final int KEY_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final KeyPair keys;

    public Seal() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        keys = generator.generateKeyPair();
    }

    public String publicKey() { return Base64.getEncoder().encodeToString(keys.getPublic().getEncoded()); }

    /** Each message has a key pair of its own, so no key and nonce are used twice. */
    public static byte[] close(byte[] secret, String readersKey) throws GeneralSecurityException {
        Seal writer = new Seal();
        byte[] ownKey = writer.keys.getPublic().getEncoded();
        byte[] hidden = writer.cipher(Cipher.ENCRYPT_MODE, Base64.getDecoder().decode(readersKey)).doFinal(secret);
        ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + ownKey.length + hidden.length);
        return message.putInt(ownKey.length).put(ownKey).put(hidden).array();
    }

    public byte[] open(byte[] sealed) throws GeneralSecurityException {
        ByteBuffer message = ByteBuffer.wrap(sealed);
        byte[] writersKey = new byte[message.getInt()];
        message.get(writersKey);
        return cipher(Cipher.DECRYPT_MODE, writersKey).doFinal(sealed, message.position(), message.remaining());
    }

    private Cipher cipher(int mode, byte[] othersKey) throws GeneralSecurityException {
        KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
        agreement.init(keys.getPrivate());
        agreement.doPhase(KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(othersKey)), true);
        byte[] agreed = MessageDigest.getInstance("SHA-256").digest(agreement.generateSecret());
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(agreed, 0, KEY_BYTES, "AES"),
            new GCMParameterSpec(TAG_BITS, agreed, KEY_BYTES, NONCE_BYTES));
        return cipher;
    }
}
