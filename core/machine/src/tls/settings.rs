//! A connection's keys and certificates, and whom it trusts.

use std::sync::Arc;
use std::time::Duration;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    ClientConfig, ClientConnection, Connection, DigitallySignedStruct, Error, RootCertStore, ServerConfig,
    ServerConnection, SignatureScheme, client, crypto, version,
};

/// Certificates and keys are in DER or PEM.
pub struct TlsSettings<'a> {
    pub is_server: bool,
    /// This end's certificates and key.
    pub identity: Option<[&'a [u8]; 2]>,
    pub server_name: Option<&'a str>,
    /// `None` takes any server, as the firmware does unless it is told to check.
    pub trusted: Option<&'a [Vec<u8>]>,
    /// The board's time since 1970, by which a certificate is valid or not.
    pub date: Duration,
}

fn certificates(bytes: &[u8]) -> Vec<CertificateDer<'static>> {
    let found = Vec::from_iter(CertificateDer::pem_slice_iter(bytes).flatten());
    if found.is_empty() { vec![bytes.to_vec().into()] } else { found }
}

fn key(bytes: &[u8]) -> Option<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_slice(bytes).ok().or_else(|| bytes.to_vec().try_into().ok())
}

pub fn is_certificate(bytes: &[u8]) -> bool {
    RootCertStore::empty().add_parsable_certificates(certificates(bytes)).0 > 0
}

pub fn is_key(bytes: &[u8]) -> bool {
    key(bytes).is_some_and(|key| ring::sign::any_supported_type(&key).is_ok())
}

impl TlsSettings<'_> {
    pub(super) fn connection(&self) -> Option<Connection> {
        #[expect(deprecated, reason = "it has no post-quantum algorithms, and nor has TLS 1.2")]
        let (provider, versions) = (Arc::new(ring::default_provider()), &[&version::TLS12]);
        let identity = self.identity.and_then(|[chain, secret]| Some((certificates(chain), key(secret)?)));
        if self.is_server {
            let builder =
                ServerConfig::builder_with_provider(provider).with_protocol_versions(versions).ok()?;
            let (chain, key) = identity?;
            let config = builder.with_no_client_auth().with_single_cert(chain, key).ok()?;
            return Some(ServerConnection::new(config.into()).ok()?.into());
        }
        let trusted = self.trusted.map(|all| all.iter().flat_map(|bytes| certificates(bytes)).collect());
        let verifier = Verifier { provider: provider.clone(), trusted, date: self.date };
        let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(versions).ok()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let config = match identity {
            Some((chain, key)) => builder.with_client_auth_cert(chain, key).ok()?,
            None => builder.with_no_client_auth(),
        };
        // An address is not sent to the server, and so stands for no name.
        let name = self.server_name.and_then(|name| name.to_owned().try_into().ok());
        let name = name.unwrap_or(std::net::Ipv4Addr::UNSPECIFIED.into());
        Some(ClientConnection::new(config.into(), name).ok()?.into())
    }
}

#[derive(Debug)]
struct Verifier {
    provider: Arc<CryptoProvider>,
    trusted: Option<Vec<CertificateDer<'static>>>,
    date: Duration,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // Boards often trust a server's self-signed certificate itself, which the web's rules would refuse.
        if let Some(trusted) = self.trusted.as_ref().filter(|trusted| !trusted.contains(own)) {
            let (own, mut roots) = (ParsedCertificate::try_from(own)?, RootCertStore::empty());
            roots.add_parsable_certificates(trusted.iter().cloned());
            let (date, algorithms) =
                (UnixTime::since_unix_epoch(self.date), self.provider.signature_verification_algorithms.all);
            client::verify_server_cert_signed_by_trust_anchor(&own, &roots, chain, date, algorithms)?;
            client::verify_server_name(&own, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        match self.trusted {
            Some(_) => crypto::verify_tls12_signature(message, certificate, signature, algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
